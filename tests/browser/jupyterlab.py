"""What a learner does in JupyterLab."""

from playwright.sync_api import expect

FIRST = "00_start_here.ipynb"


def command(page, name, **arguments):
    page.evaluate("([n, a]) => jupyterapp.commands.execute(n, a).then(() => 0)", [name, arguments])


def ready(page):
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")


def cell_with(page, text):
    """Scrolls to the code cell that holds `text`: JupyterLab draws only those in view."""
    page.evaluate(
        """async (text) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = notebook.widgets.findIndex(
                ({ model }) => model.type == "code" && model.sharedModel.source.includes(text)
            );
            await notebook.scrollToItem(notebook.activeCellIndex);
        }""",
        text,
    )
    return page.locator(".jp-CodeCell:visible", has_text=text).first


def type_and_run(page, holding, source):
    cell = cell_with(page, holding)
    cell.locator(".cm-content").fill(source)
    page.keyboard.press("Control+Enter")
    return page.locator(".jp-Cell.jp-mod-active:visible .jp-OutputArea")


def close_all(page):
    """Without asking: a kernel that has just started counts as an unsaved change."""
    page.evaluate("[...jupyterapp.shell.widgets('main')].forEach((widget) => widget.dispose())")


def reopen(page, name):
    close_all(page)
    command(page, "docmanager:open", path=name)
    ready(page)


def upload(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_title("Upload Files").first.click()
    chooser.value.set_files(path)
    with page.expect_response(lambda r: r.request.method == "PUT" and path.name in r.url):
        page.get_by_role("button", name="Overwrite").click()


def add_to_the_first_cell(page, text):
    """An edit that is not saved yet."""
    page.evaluate(
        """(text) => {
            const cell = jupyterapp.shell.currentWidget.content.model.cells.get(0).sharedModel;
            cell.setSource(cell.getSource() + text);
        }""",
        text,
    )


def files(page, action, *arguments):
    """Copy, rename or delete, as the file browser does."""
    call = "([action, rest]) => jupyterapp.serviceManager.contents[action](...rest).then(() => 0)"
    page.evaluate(call, [action, arguments])


def focus_window(page):
    """Return to the browser from another program. Headless Chromium never loses the focus."""
    page.evaluate("window.dispatchEvent(new Event('focus'))")


def set_hidden(page, is_hidden):
    page.evaluate(
        "(value) => void Object.defineProperty(document, 'hidden', {value, configurable: true})",
        is_hidden,
    )


def open_second_window(page):
    window = page.context.new_page()
    window.goto(f"{page.url.split('/lab')[0]}/lab/workspaces/second/tree/{FIRST}")
    ready(window)
    return window


def restart_and_run_all(page):
    page.evaluate("void jupyterapp.commands.execute('notebook:restart-run-all')")  # opens a dialog
    page.get_by_role("dialog").get_by_role("button", name="Confirm Kernel Restart").click()


def get_sources(page):
    return page.evaluate(
        "jupyterapp.shell.currentWidget.context.model.toJSON().cells.map((cell) => cell.source)"
    )
