"""Drives Latigo through the unmodified Python Agent SDK, and prints what it saw as JSON."""
import asyncio
import json
import sys

import claude_agent_sdk as sdk

executable, model = sys.argv[1:]
seen = {"asked": [], "hooked": [], "results": []}


@sdk.tool("add", "Adds two numbers", {"a": int, "b": int})
async def add(args):
    return {"content": [{"type": "text", "text": f"sum {args['a'] + args['b']}"}]}


async def can_use_tool(name, tool_input, context):
    seen["asked"].append(name)
    if name == "Bash":
        return sdk.PermissionResultDeny(message="no commands")
    return sdk.PermissionResultAllow()


async def after(hook_input, tool_use_id, context):
    seen["hooked"].append(hook_input["tool_name"])
    return {}


async def prompts():
    yield {"type": "user", "message": {"role": "user", "content": "Write the notes"}}


async def main():
    options = sdk.ClaudeAgentOptions(
        cli_path=executable,
        model=model,
        can_use_tool=can_use_tool,
        hooks={"PostToolUse": [sdk.HookMatcher(matcher="Write", hooks=[after])]},
        mcp_servers={"calc": sdk.create_sdk_mcp_server("calc", tools=[add])},
    )
    async for message in sdk.query(prompt=prompts(), options=options):
        if isinstance(message, sdk.ResultMessage):
            seen["results"].append([message.subtype, message.result])
    # With nothing to answer, the SDK closes stdin early, and gets keep-alives while the command runs.
    plain = sdk.ClaudeAgentOptions(cli_path=executable, model=model, allowed_tools=["Bash"])
    async for message in sdk.query(prompt="Take your time", options=plain):
        if isinstance(message, sdk.ResultMessage):
            seen["results"].append([message.subtype, message.result])
    print(json.dumps(seen))


asyncio.run(main())
