"""Fast Causal Inference (FCI), and the manual's quicker Modified PC."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import InputError, Search, hookimpl, option
from tetradic.interfaces import Plugin

if TYPE_CHECKING:
    from tetradic import Finding, Problem


@attrs.frozen
class FCI(Search):
    """The exact FCI algorithm: the POIPG (PAG), allowing latent common causes."""

    returns = "poipg"
    priority = 2

    selection: bool = option(False, "Allow for a selected sample too, by Zhang's rules 5 to 7.")

    def run(self, problem: Problem) -> Finding:
        from tetradic.constraints.adjacency import find_adjacencies
        from tetradic.graph.equivalence.members import NO_KNOWLEDGE
        from tetradic_plugins.fci.orientation import orient_poipg
        from tetradic_plugins.fci.possible_dsep import remove_dsep_links

        if self.selection and not problem.knowledge.empty:
            raise InputError(NO_KNOWLEDGE)
        skeleton = find_adjacencies(problem)
        remove_dsep_links(skeleton)
        return orient_poipg(skeleton, selection=self.selection)


@attrs.frozen
class ModifiedPC(Search):
    """Modified PC: a POIPG from PC's adjacencies and two rules. It errs on unusual structures."""

    name = "fci-heuristic"
    returns = "poipg"
    heuristic = True

    def run(self, problem: Problem) -> Finding:
        from tetradic.constraints.adjacency import find_adjacencies
        from tetradic_plugins.fci.orientation import modified_pc_rules, orient_poipg

        return orient_poipg(find_adjacencies(problem), modified_pc_rules)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [FCI, ModifiedPC]
