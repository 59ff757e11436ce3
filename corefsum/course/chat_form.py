"""A box to type a chat in, with some controls, and a view that follows both."""

import atexit
import io
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr
from typing import Any

import ipywidgets as widgets
from IPython.display import HTML, display

from corefsum.chats.dialogues import as_dialogue
from corefsum.coref.colours import escape
from corefsum.data.dialogue import Dialogue
from corefsum.errors import CorefsumError

# A widget dies with its kernel, and a saved notebook does not keep it. This note is saved, and
# shows in the widget's place whenever the widget is not connected.
ASLEEP = """<style>
.jp-OutputArea:has(.chat-form:not(.jupyter-widgets-disconnected)) .chat-form-asleep,
.jp-OutputArea:has(.chat-form-asleep):not(:has(.chat-form:not(.jupyter-widgets-disconnected)))
  .jupyter-widgets { display: none }
</style><p class="chat-form-asleep"><i>This form needs a running kernel. To start it, run the cells
down to this one in JupyterLab.</i></p>"""


class ChatForm(widgets.VBox):
    def __init__(
        self, text: str, controls: Sequence[widgets.Widget], view: Callable[[Dialogue], str]
    ) -> None:
        self.chat = widgets.Textarea(text, rows=7, continuous_update=False, layout={"width": "95%"})
        self.view, self.shown = view, widgets.HTML()
        draw = widgets.Button(description="Draw")  # a click leaves the box, which sends its text
        row = widgets.HBox([draw, *controls], layout={"flex_flow": "row wrap"})
        super().__init__([self.chat, row, self.shown])
        self.add_class("chat-form")
        atexit.register(self.close)  # Jupyter tells a widget of a restart, but not of a shutdown
        for control in (self.chat, *controls):
            control.observe(self.update, "value")
        self.update()

    def update(self, _change: Any = None) -> None:
        notices = io.StringIO()  # from a callback, they would reach only the log console
        try:
            with redirect_stderr(notices):
                dialogue = as_dialogue(self.chat.value)
            view = self.view(dialogue)
        except CorefsumError as error:
            view = f"<b>{escape(str(error))}</b>"
        lines = notices.getvalue().splitlines()
        self.shown.value = "".join(f"<p><i>{escape(line)}</i></p>" for line in lines) + view

    def _ipython_display_(self) -> None:
        display(HTML(ASLEEP))
        display(self._repr_mimebundle_(), raw=True)


def switch(name: str, on: bool = True) -> widgets.Checkbox:
    return widgets.Checkbox(on, description=name, indent=False, layout={"width": "9em"})


def menu(name: str, options: Sequence[Any], value: Any) -> widgets.Dropdown:
    return widgets.Dropdown(
        options=options, value=value, description=name, layout={"width": "max-content"}
    )
