"""MIMbuild: the command, and the tests and score that allow for measurement error."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import attrs

from tetradic import IndependenceTest, PValues, Score, hookimpl
from tetradic.interfaces import LocalScore, Plugin
from tetradic_plugins.mimbuild.command import mimbuild

if TYPE_CHECKING:
    from tetradic.data import Data


@attrs.frozen
class LatentBic(Score):
    """The BIC of latents, with each parameter charged for the error in measuring them."""

    accepts = ("latents",)
    priority = 1

    def bind(self, data: Data) -> LocalScore:
        from tetradic_plugins.mimbuild.latent_bic import LatentRegressions
        from tetradic_plugins.mimbuild.latent_covariance import latent_covariance

        return LatentRegressions(latent_covariance(data, self.name))


@attrs.frozen
class LatentWald(IndependenceTest):
    """Vanishing partial covariance of latents, allowing for the error in measuring them."""

    accepts = ("latents",)
    priority = 1

    def bind(self, data: Data) -> PValues:
        from tetradic_plugins.mimbuild.latent_covariance import latent_covariance
        from tetradic_plugins.mimbuild.latent_wald import Wald

        return Wald(latent_covariance(data, self.name))


@attrs.frozen
class TetradVote(IndependenceTest):
    """The manual's MIMbuild: tetrads of indicators vote on whether one latent separates two."""

    accepts = ("latents",)

    def bind(self, data: Data) -> PValues:
        from tetradic_plugins.mimbuild.latent_covariance import latent_covariance
        from tetradic_plugins.mimbuild.tetrad_vote import Votes

        return Votes(latent_covariance(data, self.name))


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [LatentBic, LatentWald, TetradVote]


@hookimpl
def tetradic_commands() -> list[Callable[..., Any]]:
    return [mimbuild]
