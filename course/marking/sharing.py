"""Shares students out among markers, evenly, and so that each marker keeps their own."""

from collections.abc import Sequence

from course.errors import CourseError

Team = dict[str, list[str]]

_MOST_MARKERS = 200


def markers_named(text: str) -> list[str]:
    """A number of markers, or their names with commas between."""
    names = [name.strip() for name in text.split(",") if name.strip()]
    if len(names) == 1 and names[0].lstrip("-").isdecimal():
        names = [f"marker{at + 1}" for at in range(min(int(names[0]), _MOST_MARKERS + 1))]
    if not 0 < len(names) <= _MOST_MARKERS:
        raise CourseError(f"--markers takes a number from 1 to {_MOST_MARKERS}, or ta1,ta2,ta3.")
    if len({name.casefold() for name in names}) < len(names):
        raise CourseError(f"--markers names someone twice: {text}.")
    return names


def share(students: Sequence[str], markers: Sequence[str], teams: list[Team]) -> Team:
    """Each marker's students. `teams` holds the earlier splits, and is brought up to date.

    Among the same markers nobody is moved. Other markers take over as few students as they can.
    """
    known = next((team for team in teams if team.keys() == set(markers)), None)
    earlier, present = known or (teams[-1] if teams else {}), set(students)
    team = {name: [s for s in earlier.get(name, []) if s in present] for name in sorted(markers)}
    placed = {student for own in team.values() for student in own}
    for student in (each for each in students if each not in placed):
        min(team.values(), key=len).append(student)
    while not known:
        fewest, most = min(team.values(), key=len), max(team.values(), key=len)
        if len(most) - len(fewest) <= 1:
            break
        fewest.append(most.pop())
    # Work that has no score just now goes back to the same marker when it has one again.
    away = {name: [s for s in earlier.get(name, []) if s not in present] for name in team}
    teams[:] = [each for each in teams if each is not known]
    teams.append({name: team[name] + away[name] for name in team})
    return team
