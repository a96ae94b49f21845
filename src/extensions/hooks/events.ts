/** The events, and how each treats its hooks. */

export interface Traits {
  /** Without a subject, the matcher is ignored. */
  hasSubject?: true
  /** Exit code 2 reaches whoever fired the event. Elsewhere it is only shown to the user. */
  blocks?: true
  /** It is about a tool call, so a handler's `if` applies. */
  isCall?: true
  /** Plain output is for the model. */
  takesText?: true
  /** The last line of plain output is the folder that it made. Whatever goes wrong blocks. */
  printsPath?: true
  /** Its commands get `CLAUDE_ENV_FILE`. */
  setsVariables?: true
}

const [hasSubject, blocks, isCall, takesText, setsVariables] = [true, true, true, true, true] as const

export const EVENTS = new Map<string, Traits>(
  Object.entries({
    PreToolUse: { hasSubject, isCall, blocks },
    PermissionRequest: { hasSubject, isCall },
    PermissionDenied: { hasSubject, isCall },
    PostToolUse: { hasSubject, isCall, blocks },
    PostToolUseFailure: { hasSubject, isCall, blocks },
    PostToolBatch: { blocks },
    UserPromptSubmit: { blocks, takesText },
    UserPromptExpansion: { hasSubject, blocks, takesText },
    PreSkillShellCommand: { hasSubject, isCall, blocks },
    Stop: { blocks },
    StopFailure: { hasSubject },
    Interrupt: {},
    SessionStart: { hasSubject, takesText, setsVariables },
    SessionEnd: { hasSubject },
    Setup: { hasSubject, setsVariables },
    PreCompact: { hasSubject, blocks },
    PostCompact: { hasSubject },
    Notification: { hasSubject },
    InstructionsLoaded: { hasSubject },
    ConfigChange: { hasSubject, blocks },
    CwdChanged: { setsVariables },
    FileChanged: { hasSubject, setsVariables },
    DirectoryAdded: { hasSubject },
    Elicitation: { hasSubject, blocks },
    ElicitationResult: { hasSubject, blocks },
    PreModelSwitch: { hasSubject, blocks },
    PostModelSwitch: { hasSubject },
    MessageDisplay: {},
    SubagentStart: { hasSubject },
    SubagentStop: { hasSubject, blocks },
    TaskCreated: { blocks },
    TaskCompleted: { blocks },
    TeammateIdle: { blocks },
    WorktreeCreate: { blocks, printsPath: true },
    WorktreeRemove: {},
  }),
)
