"""A browser's seat changes only when its user says so."""

from support.page import Cut, press, take_seat

# Notes every seat from which the page ever has a position on show.
FACE_UP = """
window.faceUp = new Set();
new MutationObserver(() => {
  for (const card of document.querySelectorAll(".fighter [aria-label=Hand] .card:not(.down)"))
    faceUp.add(card.closest(".fighter").ariaLabel);
}).observe(document, {childList: true, subtree: true});
"""


def hands_seen(page, expect):
    expect(page.locator(".fighter .card:not(.down)").first).to_be_visible()
    return page.evaluate("[...faceUp].sort()")


def another_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    return tab


def test_two_friends_play_from_one_new_duel_and_the_host_never_sees_the_other_hand(server, visit, expect):
    host = visit(f"{server.url}/#token={server.owner}&new=1", phone=True, script=FACE_UP)
    host.locator("[value=gladiator]").check()
    host.get_by_label("torso").first.check()
    press(host, "Begin")
    take_seat(host, "Maximus")
    row = host.locator(".links li", has_text="Spartacus")
    press(row, "QR code")
    expect(host.get_by_role("img", name="QR code for Spartacus")).to_be_visible()
    friend = visit(row.get_by_role("textbox").input_value(), phone=True, script=FACE_UP)
    press(host, "Close")
    for page in (host, friend):
        page.locator(".move").nth(2).tap()
    expect(host.locator(".step").nth(4)).to_be_attached()
    expect(host.locator(".mark")).to_have_count(0)
    expect(host.locator(".gear").first).to_contain_text("torso")
    assert (hands_seen(host, expect), hands_seen(friend, expect)) == (["Maximus"], ["Spartacus"])

    # The tab is closed and opened again, at its own address and then from the list.
    duel = host.url.partition("&")[0]
    for url in (host.url, duel):
        tab = another_tab(host, url)
        assert hands_seen(tab, expect) == ["Maximus"]
        tab.close()
    # Nor does somebody else's address seat the host as referee.
    host.goto(f"{duel}&seat=referee")
    expect(host).to_have_url(f"{duel}&seat=Maximus")
    host.get_by_label("Your seat").select_option("referee")
    press(host, "Cancel")
    expect(host.get_by_label("Your seat")).to_have_value("Maximus")
    assert hands_seen(host, expect) == ["Maximus"]
    host.get_by_label("Your seat").select_option("referee")
    press(host, "Change seat")
    expect(host.get_by_role("button", name="Ruling")).to_be_visible()
    assert hands_seen(host, expect) == ["Maximus", "Spartacus"]


def test_two_tabs_keep_their_seats_and_a_dead_link_is_not_swapped_for_another(server, visit, expect):
    duel = server.new()
    ana = visit(duel.links["Ana"], phone=True, script=FACE_UP)
    assert hands_seen(ana, expect) == ["Ana"]
    press(ana, "Keep your link")
    expect(ana.get_by_label("Link for Ana")).to_have_value(duel.links["Ana"])
    press(ana, "Close")
    bo = another_tab(ana, duel.links["Bo"])
    assert hands_seen(bo, expect) == ["Bo"]
    ana.get_by_role("link", name="All duels").click()
    expect(ana.locator(".duel")).to_have_count(1)
    cut = Cut(ana, duel.id)
    ana.go_back()
    expect(ana.locator("h1")).to_have_text("The server cannot be reached.")
    cut.mend()
    assert hands_seen(ana, expect) == ["Ana"]

    bo.close()
    unsure = another_tab(ana, f"{server.url}/#duel={duel.id}")
    expect(unsure.locator("h1")).to_have_text("Which seat is yours?")
    unsure.close()
    expect(ana.locator(".connection")).to_have_text("live")
    assert duel.post("referee", "/links", seats=["Ana"]).is_success
    expect(ana.locator(".play h2")).to_have_text("This link no longer works")
    expect(ana.locator(".move")).to_have_count(0)
    ana.reload()
    expect(ana.get_by_text("no working link for Ana")).to_be_visible()
    assert ana.evaluate("faceUp.size") == 0
