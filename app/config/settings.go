package config

// Settings are the values in force. A Settings is never modified once it has
// been handed out, so any goroutine may read it, and none may write to it.
// What each one means is in the table.
type Settings struct {
	Models          []string `key:"models"`
	Role            string   `key:"role"`
	ThinkingLevel   string   `key:"thinking_level"`
	QueueMode       string   `key:"queue_mode"`
	MaxSteps        int      `key:"max_steps"`
	Check           string   `key:"check"`
	SnapshotStoreMB int      `key:"snapshot_store_mb"`

	Theme   string `key:"theme"`
	Mouse   bool   `key:"mouse"`
	Notify  string `key:"notify"`
	Verbose bool   `key:"verbose"`
	// Keys maps an action to its keys, separated by commas.
	Keys map[string]string `key:"keys"`

	Providers map[string]Provider  `key:"providers"`
	Agents    map[string]Agent     `key:"agents"`
	MCP       map[string]MCPServer `key:"mcp"`
	Sandbox   Sandbox              `key:"sandbox"`
	Gateway   Gateway              `key:"gateway"`

	DMScope  string             `key:"dm_scope"`
	Channels map[string]Channel `key:"channels"`
}

// Gateway is the gateway that clients use, and what it asks of them.
type Gateway struct {
	URL            string `key:"url"`
	Token          string `key:"token"`
	Password       string `key:"password"`
	TLSFingerprint string `key:"tls_fingerprint"`
}

// Provider is a model server of the user's own, or changes to a built-in one.
type Provider struct {
	URL          string `key:"url"`
	API          string `key:"api"`
	KeyEnv       string `key:"key_env"`
	Context      int    `key:"context"`
	StallSeconds int    `key:"stall_seconds"`
}

// Agent is a named agent. Its Workspace may begin with ~.
type Agent struct {
	Role      string `key:"role"`
	Model     string `key:"model"`
	Workspace string `key:"workspace"`
}

// MCPServer has either a Command or a URL.
type MCPServer struct {
	Command string            `key:"command"`
	Args    []string          `key:"args"`
	Env     map[string]string `key:"env"`
	URL     string            `key:"url"`
	Headers map[string]string `key:"headers"`
}

// Sandbox is the default mode, and the answers that the user asked to keep.
type Sandbox struct {
	Mode   string `key:"mode"`
	Weaker string `key:"weaker"`
	// Grants hold everywhere.
	Grants
	// Projects maps a workspace's absolute path to what holds there alone.
	Projects map[string]Grants `key:"projects"`
}

// Grants are what commands may do without asking.
type Grants struct {
	Hosts    []string `key:"hosts"`
	Paths    []string `key:"paths"`
	Commands []string `key:"commands"`
	Escalate []string `key:"escalate"`
	Tools    []string `key:"tools"`
	Ports    []int    `key:"ports"`
}

// setting is a row of the table.
type setting struct {
	// key is dotted. A part in capitals stands for any name.
	key  string
	kind kind
	// choices, if any, are the only texts that are accepted.
	choices []string
	// preset is the default, or nil where that is the kind's zero.
	preset any
	// project settings may come from a trusted repository too.
	project bool
	// hidden values are never listed, since they tend to hold tokens.
	hidden bool
	help   string
}

// table declares every setting once. Validation, listing, editing and
// docs/settings.md are all made from it.
var table = []setting{
	{key: "models", kind: textList, help: "The models to use, best first. On a rate limit or an outage the next one takes over"},
	{key: "role", kind: text, preset: "director", help: "The role that a new session starts in"},
	{key: "thinking_level", kind: text, choices: []string{"off", "low", "medium", "high"}, help: "The reasoning effort. Unset leaves it to the model"},
	{key: "queue_mode", kind: text, choices: []string{"followup", "steer", "collect", "interrupt"}, preset: "followup", help: "What a message sent during a turn does"},
	{key: "max_steps", kind: count, help: "The most model requests in one turn. 0 sets no limit"},
	{key: "check", kind: text, project: true, help: "A command to run after each turn that changed files. Failures go back to the model"},
	{key: "snapshot_store_mb", kind: count, preset: 1024, help: "The size, in MiB, past which a workspace's oldest checkpoints are pruned"},
	{key: "theme", kind: text, choices: []string{"auto", "dark", "light"}, preset: "auto", help: "The terminal's background, which colours are chosen for"},
	{key: "mouse", kind: toggle, preset: true, help: "Scroll and select with the mouse. false hands selection back to the terminal"},
	{key: "notify", kind: text, choices: []string{"bell", "desktop", "off"}, preset: "bell", help: "How to say that a turn has ended or needs an answer"},
	{key: "verbose", kind: toggle, preset: false, help: "Show tool output unfolded"},
	{key: "keys.ACTION", kind: keyList, help: "The keys that replace an action's default ones"},

	{key: "providers.NAME.url", kind: address, help: "The server's address, such as http://localhost:8000/v1"},
	{key: "providers.NAME.api", kind: text, choices: []string{"chat", "responses", "anthropic", "ollama"}, help: "The format that the server speaks. A new provider's default is chat"},
	{key: "providers.NAME.key_env", kind: variable, help: "The variable that holds its key"},
	{key: "providers.NAME.context", kind: count, help: "The context window of its models, in tokens"},
	{key: "providers.NAME.stall_seconds", kind: count, help: "How long it may stay silent before a request is made again. Unset, that is 3 minutes, or 30 on a local network"},

	{key: "agents.NAME.role", kind: text, help: "A named agent's role"},
	{key: "agents.NAME.model", kind: text, help: "Its model"},
	{key: "agents.NAME.workspace", kind: text, help: "Its folder"},

	{key: "mcp.NAME.command", kind: text, project: true, help: "The program that is an MCP server"},
	{key: "mcp.NAME.args", kind: textList, project: true, help: "Its arguments"},
	{key: "mcp.NAME.env.VARIABLE", kind: text, project: true, hidden: true, help: "A variable to set for it"},
	{key: "mcp.NAME.url", kind: address, project: true, help: "The address of an MCP server, in place of a command"},
	{key: "mcp.NAME.headers.HEADER", kind: text, project: true, hidden: true, help: "A header to send to it"},

	{key: "gateway.url", kind: text, help: "The gateway that tui and agent use, such as wss://host:7433"},
	{key: "gateway.token", kind: text, hidden: true, help: "The token for that gateway, and for this machine's own listener"},
	{key: "gateway.password", kind: text, hidden: true, help: "A password, in place of the token"},
	{key: "gateway.tls_fingerprint", kind: text, help: "The SHA-256 fingerprint of its certificate"},

	{key: "dm_scope", kind: text, choices: []string{"main", "per-peer"}, preset: "main", help: "Whether direct --to targets share the agent's main session, or have one each"},
	{key: "channels.NAME.token_env", kind: variable, help: "The variable that holds the token of whatsapp, slack, telegram, discord or webhook"},
	{key: "channels.NAME.url", kind: address, hidden: true, help: "The webhook's address, or one that replaces the service's"},
	{key: "channels.NAME.phone_number_id", kind: text, help: "The WhatsApp Business number to send from"},
	{key: "channels.NAME.to", kind: text, help: "The recipient when no flag names one"},
	{key: "channels.NAME.accounts.ACCOUNT.token_env", kind: variable, help: "As channels.NAME.token_env, under --reply-account"},
	{key: "channels.NAME.accounts.ACCOUNT.url", kind: address, hidden: true, help: "As channels.NAME.url, under --reply-account"},
	{key: "channels.NAME.accounts.ACCOUNT.phone_number_id", kind: text, help: "As channels.NAME.phone_number_id, under --reply-account"},
	{key: "channels.NAME.accounts.ACCOUNT.to", kind: text, help: "As channels.NAME.to, under --reply-account"},

	{key: "sandbox.mode", kind: text, choices: []string{"workspace", "read-only", "partial", "off"}, preset: "workspace", help: "How commands are confined"},
	{key: "sandbox.weaker", kind: text, choices: []string{"allow", "ask"}, help: "Where the system allows only a weaker sandbox: go on, or ask for each command"},
	{key: "sandbox.hosts", kind: textList, help: "Hosts that commands may reach"},
	{key: "sandbox.paths", kind: textList, help: "Paths outside the workspace that commands may write to"},
	{key: "sandbox.ports", kind: portList, help: "Local ports that commands may reach"},
	{key: "sandbox.commands", kind: textList, help: "Commands that need no asking where each command would be asked about"},
	{key: "sandbox.escalate", kind: textList, help: "Commands that may run outside the sandbox"},
	{key: "sandbox.tools", kind: textList, help: "MCP tools that may be called without a question"},
	{key: "sandbox.projects.FOLDER.hosts", kind: textList, help: "As sandbox.hosts, in one workspace"},
	{key: "sandbox.projects.FOLDER.paths", kind: textList, help: "As sandbox.paths, in one workspace"},
	{key: "sandbox.projects.FOLDER.ports", kind: portList, help: "As sandbox.ports, in one workspace"},
	{key: "sandbox.projects.FOLDER.commands", kind: textList, help: "As sandbox.commands, in one workspace"},
	{key: "sandbox.projects.FOLDER.escalate", kind: textList, help: "As sandbox.escalate, in one workspace"},
	{key: "sandbox.projects.FOLDER.tools", kind: textList, help: "As sandbox.tools, in one workspace"},
}

// SnapshotBudget is SnapshotStoreMB in bytes.
func (s *Settings) SnapshotBudget() int64 { return min(int64(s.SnapshotStoreMB), 1<<40) << 20 }
