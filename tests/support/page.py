"""For browser tests: a network that loses and delays answers, and what several tests do on the page."""

import re
import sqlite3

#: As on a page that comes by plain HTTP from another machine.
NO_SUBTLE = "delete Crypto.prototype.subtle;"


def _pattern(route):
    return re.compile(rf"/api/(.*/)?{route}(\?|$)")


def lose_answers(page, route, times=1):
    """The server gets these requests, and the page never hears of it. Gives the list of those so far."""
    lost = []

    def lose(held):
        assert held.fetch().ok
        lost.append(held.request)
        held.abort()

    page.route(_pattern(route), lose, times=times)
    return lost


class Cut:
    """Until it is mended, requests for this route fail. With `delay` they wait, and then go through."""

    def __init__(self, page, route, *, delay=False):
        self._page, self._held, self._delay, self._mended = page, [], delay, False
        page.route(_pattern(route), self._stop)

    def _stop(self, held):
        if self._mended:
            held.fallback()
        elif self._delay:
            self._held.append(held)
        else:
            held.abort()

    def mend(self):
        self._mended = True
        for held in self._held:
            held.fallback()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def moves_on(page):
    """All but those that ask first, whatever the cards are."""
    return page.locator(".move:visible:not([data-move=break], [data-move=flee])")


def take_seat(page, seat):
    page.get_by_role("group", name="Seats").get_by_role("button", name=seat).click()


def lines_of(duel):
    """Every input so far."""
    return [step["line"] for step in duel.get("owner", "/steps").json()["steps"]]


def tamper(server, statement, *values):
    with sqlite3.connect(server.db) as connection:
        (guard,) = connection.execute(
            "SELECT sql FROM sqlite_master WHERE name = 'steps_no_update'"
        ).fetchone()
        connection.execute("DROP TRIGGER steps_no_update")
        connection.execute(statement, values)
        connection.execute(guard)
