"""What a methods paragraph says of a season."""

from ..results.record import Record


def describe_season(record: Record) -> str:
    first, last = record.flights[0], record.flights[-1]
    sizes_mm = dict.fromkeys(
        f"{each(f.pixel_mm for f in record.flights):.1f}" for each in (min, max)
    )
    detector = last.teaching.teacher if last.teaching else last.detector.description
    if any(each.teaching and each.teaching.student_counted for each in record.flights):
        detector += ", or by a small one that it taught"
    return (
        f"Panicles were detected in {len(record.flights)} drone orthomosaics, flown from "
        f"{first.flown} to {last.flown} with {' to '.join(sizes_mm)} mm pixels, by the detector "
        f"{detector}. A logistic curve was fitted to each plot's densities, with "
        "heavy-tailed errors. Its midpoint is the heading date, and its plateau is the density "
        "that was analysed."
    )
