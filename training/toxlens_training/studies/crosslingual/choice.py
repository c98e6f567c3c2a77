"""What cross-validation says of each model. Nothing here reads the test."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product, starmap

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from toxlens_training.metrics import Array
from toxlens_training.studies.crosslingual.data import Data
from toxlens_training.studies.crosslingual.design import FINALISTS, SVM, SWEEPS, Model
from toxlens_training.studies.crosslingual.runs import Logits, Run, cross_validation

Team = Sequence[Model]
"""Models whose calibrated logits are averaged."""


def platt(logits: Array, toxic: Array) -> np.poly1d:
    fit = LogisticRegression(alpha=1e-4).fit(logits[:, None], toxic)
    return np.poly1d([fit.coef_[0, 0], fit.intercept_[0]])


def name_of(team: Team) -> str:
    return "+".join(model.name for model in team)


@dataclass(frozen=True)
class Evidence:
    data: Data
    logits: Logits

    @property
    def toxic(self) -> Array:
        """The labels that go with `held_out`."""
        return np.asarray(self.data.toxic[self.data.varied])

    def held_out(self, team: Team, seed: int = 0) -> Array:
        """Each varied post's logit, from the runs that did not learn it. One model's are left uncalibrated."""
        if len(team) > 1:
            return np.asarray(np.mean([self._calibration(one)(self.held_out([one], seed)) for one in team], axis=0))
        logits = np.zeros(len(self.data.posts))
        for run in cross_validation(team[0], seed):
            logits[self.data.held_out(run)] = self.logits.of(run, "posts")
        return np.asarray(logits[self.data.varied])

    def joint(self, team: Team, seed: int, fold: int | None, scored: str) -> Array:
        """On the scale of `held_out`."""
        logits = [self.logits.of(Run(model, seed, fold), scored) for model in team]
        if len(team) == 1:
            return logits[0]
        return np.asarray(np.mean([self._calibration(one)(own) for one, own in zip(team, logits, strict=True)], axis=0))

    def teams(self) -> list[Team]:
        """Every cross-validated model alone, and each transformer with the SVM."""
        models = [model for model in (*FINALISTS, *SWEEPS) if self.logits.has(*cross_validation(model))]
        pairs = [(model, SVM) for model in models if model.kind != SVM.kind and SVM in models]
        return [*((model,) for model in models), *pairs]

    def best(self, tested_at: Sequence[int] = ()) -> Team:
        """Of the teams whose test runs have finished at these seeds."""
        teams = [team for team in self.teams() if self.logits.has(*starmap(Run, product(team, tested_at)))]
        return max(teams, key=lambda team: roc_auc_score(self.toxic, self.held_out(team)), default=())

    def _calibration(self, model: Model) -> np.poly1d:
        return platt(self.held_out([model]), self.toxic)
