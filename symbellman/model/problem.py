"""Everything that one exercise gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from symbellman.document.display import Displayed
from symbellman.exact.reading import Spelling
from symbellman.model.episodes import Episode
from symbellman.model.mdp import MDP
from symbellman.model.policy import PolicyLike


@dataclass(frozen=True, repr=False)
class Problem(Displayed):
    """A model, a policy and episodes, any of which may be missing.

    `at` holds values for symbols, to put in after deriving. `gamma` is the discount as it was
    written, which episodes need when there is no model.
    """

    topic = "models"
    mdp: MDP | None = None
    policy: PolicyLike = None
    episodes: Sequence[Episode] = ()
    at: Mapping[str, str] = field(default_factory=dict)
    gamma: str | None = None
    title: str = ""

    @property
    def spelling(self) -> Spelling:
        return self.mdp.spelling if self.mdp else Spelling()
