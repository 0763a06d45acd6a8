"""The model of the buttons that turn the pages of a long list, which js/pager.js draws."""

from mrlab.views.spans import Model


def pager_of(noun: str, request: str, shown: range, total: int, size: int) -> Model | None:
    """Describe a page, with the requests for its neighbours. A list of one page needs none."""
    if len(shown) >= total:
        return None
    pager = {"text": f"{noun.capitalize()}s {shown.start + 1:,}–{shown.stop:,} of {total:,}"}
    if shown.start:
        pager["previous"] = f"{request}:{max(0, shown.start - size)}"
    if shown.stop < total:
        pager["next"] = f"{request}:{shown.stop}"
    return pager
