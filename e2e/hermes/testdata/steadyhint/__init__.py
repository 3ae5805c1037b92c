"""The terminal of Hermes 0.22 reads its MCP panel twice to draw a hint, while another thread may close it.
The redraw then fails, with or without Assent, and swallows the next message. This draws the hint again.
"""

from hermes_cli import cli_tui_mixin


def register(_ctx):
    hint = cli_tui_mixin.CLITuiMixin._tui_hint_text

    def steady(cli):
        try:
            return hint(cli)
        except AttributeError:
            return hint(cli)

    cli_tui_mixin.CLITuiMixin._tui_hint_text = steady
