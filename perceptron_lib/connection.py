"""Jupyter's connection from a kernel to the browser, for the server that the launcher starts."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class Prompt(ZMQChannelsWebsocketConnection):
    """TCP would hold a widget's frame back for up to 40 ms, in the hope of more to send with it."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()
