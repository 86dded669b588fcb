"""A model endpoint on loopback that makes the tool calls it is told to, and keeps each request.

It speaks the streaming forms of Anthropic Messages, OpenAI Responses and chat, and Gemini.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


def offered_tools(request):
    """Each tool of a request under its bare name, as (the client's name for it, its namespace)."""
    pending = [(tool, None) for tool in request.get("tools") or []]
    found = {}
    for tool, namespace in pending:
        if "functionDeclarations" in tool or tool.get("type") == "namespace":
            inner = tool.get("functionDeclarations") or tool["tools"]
            pending += [(member, tool.get("name")) for member in inner]
        else:
            name = tool.get("function", tool).get("name") or ""
            found[name[max(name.rfind("trw_"), 0) :]] = (name, namespace)
    return found


def anthropic(call, number):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": call["arguments"]}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{number}", "type": "message", "role": "assistant", "model": "scripted"}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(call, number):
    text = [{"type": "output_text", "text": "Done."}]
    item = {"type": "message", "role": "assistant", "content": text}
    if call:
        item = {"type": "function_call", "call_id": f"call_{number}"} | call
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"r{number}"}},
    ]


def chat(call, number):
    delta = {"role": "assistant", "content": "Done."}
    if call:
        function = {"name": call["name"], "arguments": call["arguments"]}
        calls = [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]
        delta = {"role": "assistant", "tool_calls": calls}
    chunk = {"id": f"c{number}", "object": "chat.completion.chunk", "created": 0, "model": "m"}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    choices = [{"index": 0, "delta": delta}, ending]
    return [chunk | {"choices": [choice]} for choice in choices] + ["[DONE]"]


def gemini(call, _number):
    part = {"text": "Done."}
    if call:
        part = {"functionCall": {"name": call["name"], "args": json.loads(call["arguments"])}}
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


DIALECTS = {
    "/v1/messages": anthropic,
    "/v1/responses": responses,
    "/v1/chat/completions": chat,
    ":streamGenerateContent": gemini,
}


class ScriptedModel(HTTPServer):
    """Each request that offers tools gets the next (tool, arguments), if it offers that tool."""

    def __init__(self, steps):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.steps, self.requests = list(steps), []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        tools = offered_tools(request)
        if not tools:
            return None
        self.requests.append(request)
        if not self.steps or self.steps[0][0] not in tools:
            return None
        tool, arguments = self.steps.pop(0)
        name, namespace = tools[tool]
        return {"name": name, "namespace": namespace, "arguments": json.dumps(arguments)}


class Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        dialect = next((each for ending, each in DIALECTS.items() if path.endswith(ending)), None)
        kind, body = "application/json", json.dumps({"input_tokens": 1, "totalTokens": 1})
        if dialect:
            kind, body = "text/event-stream", ""
            for event in dialect(self.server.next_call(request), len(self.server.requests)):
                if isinstance(event, dict) and "type" in event:
                    body += f"event: {event['type']}\n"
                body += f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
