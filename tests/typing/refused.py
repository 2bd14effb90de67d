"""A user's script in which mypy must refuse each call. Strict mode reports an unused ignore."""

import tetradic

tetradic.build("x", jobs="two")  # type: ignore[arg-type]
tetradic.build("x", knowledge=3)  # type: ignore[arg-type]
tetradic.build("x", graph=[1])  # type: ignore[arg-type]
tetradic.build(3)  # type: ignore[arg-type]
tetradic.build("x", conflicts="ignore")  # type: ignore[arg-type]
tetradic.build("x", penalty="high")  # type: ignore[arg-type]
tetradic.update(model=1.5)  # type: ignore[arg-type]
tetradic.effect("x", alpha=[0.1, 0.2])  # type: ignore[arg-type]
print(tetradic.estimate("x").parameter)  # type: ignore[attr-defined]
