"""The class's late policy, as a plugin that nbgrader can use too."""

import math
from datetime import tzinfo

from nbgrader.plugins import LateSubmissionPlugin
from traitlets import Float, TraitError, Unicode
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from ..errors import CourseError
from .clock import zone_named


class LatePolicy(LateSubmissionPlugin):  # type: ignore[misc]
    percent_per_day = Float(
        0, min=0, max=100, help="The share of the earned points lost for each day begun."
    ).tag(config=True)
    grace_minutes = Float(0, min=0, help="Work this little late is on time.").tag(config=True)
    timezone = Unicode("", help="The zone of due dates, and of the LMS's clock.").tag(config=True)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        late = total_seconds_late - 60 * self.grace_minutes
        if late <= 0:
            return None
        if self.penalty_method == "zero":
            return score
        return score * min(1, math.ceil(late / 86_400) * self.percent_per_day / 100)


class Rules:
    """What `nbgrader_config.py` says about time."""

    def __init__(self, config: Config) -> None:
        known = LatePolicy.class_trait_names(config=True)
        if unknown := sorted(set(config.get("LatePolicy", {})) - set(known)):
            raise CourseError(
                f"nbgrader_config.py: LatePolicy has no {unknown[0]}. It has {', '.join(known)}."
            )
        plugin = config.get("AssignLatePenalties", {}).get("plugin_class", LatePolicy)
        try:
            policy = LatePolicy(config=config)
            self.plugin = (import_item(plugin) if isinstance(plugin, str) else plugin)(
                config=config
            )
        except (TraitError, ImportError) as error:
            raise CourseError(f"nbgrader_config.py: {error}") from error
        self.zone: tzinfo | None = zone_named(policy.timezone) if policy.timezone else None
        self.penalises = (
            policy.percent_per_day > 0
            or policy.penalty_method != "none"
            or type(self.plugin) not in (LatePolicy, LateSubmissionPlugin)
        )

    def penalty(self, student: str, score: float, seconds_late: float) -> float | None:
        if seconds_late <= 0:
            return None
        penalty = self.plugin.late_submission_penalty(student, score, seconds_late)
        return round(max(0.0, min(float(penalty), score)), 6) if penalty else None
