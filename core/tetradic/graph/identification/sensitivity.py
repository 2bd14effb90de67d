"""How strong a hidden confounder would have to be to explain an effect away."""

import math


def robustness_values(estimate: float, low: float, high: float, scale: float) -> dict[str, float]:
    """Cinelli and Hazlett's robustness value, for the estimate and for its interval.

    It is the share of the remaining variance, of both the cause and the outcome, that a confounder
    must explain. `scale` is the standard error that a single case would give.
    """

    def share(distance: float) -> float:
        return 2 / (1 + math.hypot(1, 2 * scale / distance)) if distance > 0 else 0.0

    return {
        "robustness_value": share(abs(estimate)),
        "robustness_value_interval": share(max(low, -high)),
    }


def e_values(ratio: float, low: float, high: float) -> dict[str, float]:
    """VanderWeele and Ding's E-value, for a risk ratio and for its interval."""

    def strength(risk: float) -> float:
        risk = max(risk, 1 / risk) if risk else math.inf
        return risk + math.sqrt(risk * (risk - 1))

    return {"e_value": strength(ratio), "e_value_interval": strength(min(max(low, 1), high))}
