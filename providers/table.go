// Package providers knows where models are served and what is known of them,
// and puts a request to a rotation of them until one answers.
package providers

import (
	"time"

	"freegent/providers/wire"
)

// The formats that a provider can speak.
const (
	Chat      = "chat"
	Responses = "responses"
	Anthropic = "anthropic"
	Ollama    = "ollama"
)

// Custom is the provider that stands for any OpenAI-compatible server.
const Custom = "custom"

// Provider is a server of models.
type Provider struct {
	ID, URL string
	// API is the format. Empty means Chat.
	API string
	// KeyVariables are tried in order. A provider with none needs no key.
	KeyVariables []string
	// Featured are a few good models. The first is the default. With none, the
	// server's list decides.
	Featured []string
	// Detected providers are used as soon as their key is set. The others must
	// be named, since their variables are often set for other purposes.
	Detected bool
	// Local providers are looked for on this machine.
	Local bool
	// Catalogued is the provider's id in the catalogue, if it is there.
	Catalogued string
	// vendorIDs is set where every id has the form vendor/model, and plainIDs where none has.
	vendorIDs, plainIDs bool

	// The rest comes from the user.

	Key string
	// KeyOrigin says where Key came from, for when it is refused.
	KeyOrigin string
	// KeyFromWorkspace is set for a key from the workspace's .env.
	KeyFromWorkspace bool
	// Window overrides the context window of all its models.
	Window int
	Stall  time.Duration
	// Problem says why it can't be used.
	Problem error
}

// BuiltIn returns the table of providers. The order decides which key counts first.
func BuiltIn() []Provider {
	catalogued := func(id, variable, url, model string) Provider {
		return Provider{ID: id, Catalogued: id, KeyVariables: []string{variable}, URL: url, Featured: []string{model}}
	}
	anthropicLike := func(id, variable, url, model string) Provider {
		provider := catalogued(id, variable, url, model)
		provider.API = Anthropic
		return provider
	}
	return []Provider{
		{
			ID: "openai", Catalogued: "openai", Detected: true, KeyVariables: []string{"OPENAI_API_KEY"},
			URL: "https://api.openai.com/v1", API: Responses, plainIDs: true,
			Featured: []string{"gpt-5.6-sol", "gpt-5.6-terra", "gpt-5.6-luna"},
		},
		{
			ID: "google", Catalogued: "gemini", Detected: true, KeyVariables: []string{"GEMINI_API_KEY"},
			URL: "https://generativelanguage.googleapis.com/v1beta/openai", plainIDs: true,
			Featured: []string{"gemini-3.7-flash", "gemini-3.1-pro-preview-customtools", "gemini-3.5-flash-lite"},
		},
		{
			ID: "anthropic", Catalogued: "anthropic", Detected: true, KeyVariables: []string{"ANTHROPIC_API_KEY"},
			URL: "https://api.anthropic.com", API: Anthropic, plainIDs: true,
			Featured: []string{"claude-sonnet-5", "claude-opus-5", "claude-haiku-4-5-20251001"},
		},
		{
			ID: "groq", Catalogued: "groq", Detected: true, KeyVariables: []string{"GROQ_API_KEY"},
			URL:      "https://api.groq.com/openai/v1",
			Featured: []string{"openai/gpt-oss-120b", "openai/gpt-oss-20b"},
		},
		{
			ID: "openrouter", Catalogued: "openrouter", Detected: true, KeyVariables: []string{"OPENROUTER_API_KEY"},
			URL: "https://openrouter.ai/api/v1", vendorIDs: true,
			Featured: []string{"anthropic/claude-sonnet-5", "openai/gpt-5.6-sol", "nvidia/nemotron-3-super-120b-a12b:free"},
		},
		{
			ID: "nvidia", Detected: true, KeyVariables: []string{"NVIDIA_API_KEY"},
			URL: "https://integrate.api.nvidia.com/v1", vendorIDs: true,
			Featured: []string{"nvidia/nemotron-3-super-120b-a12b", "nvidia/nemotron-3-ultra-550b-a55b"},
		},
		{
			ID: "nous", Detected: true, KeyVariables: []string{"NOUSPORTAL_API_KEY", "NOUS_API_KEY"},
			URL:      "https://inference-api.nousresearch.com/v1",
			Featured: []string{"Hermes-4-405B", "Hermes-4-70B"},
		},

		{ID: Custom},
		{ID: "ollama", Local: true, URL: "http://127.0.0.1:11434", API: Ollama},
		{ID: "lmstudio", Local: true, URL: "http://127.0.0.1:1234/v1"},
		{ID: "llamacpp", Local: true, URL: "http://127.0.0.1:8080/v1"},
		{ID: "vllm", Local: true, URL: "http://127.0.0.1:8000/v1"},

		// These repeat the catalogue, which is too slow to parse at every start.
		// A test keeps the two the same.
		catalogued("aihubmix", "AIHUBMIX_API_KEY", "https://aihubmix.com/v1", "gpt-5"),
		catalogued("alibaba-singapore", "ALIBABA_SINGAPORE_API_KEY", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "qwen3.6-plus"),
		catalogued("alibaba-us", "ALIBABA_US_API_KEY", "https://dashscope-us.aliyuncs.com/compatible-mode/v1", "deepseek-v4-pro-us"),
		catalogued("atlascloud", "ATLASCLOUD_API_KEY", "https://api.atlascloud.ai/v1", "zai-org/glm-5.2"),
		catalogued("avian", "AVIAN_API_KEY", "https://api.avian.io/v1", "moonshotai/kimi-k2.5"),
		catalogued("baseten", "BASETEN_API_KEY", "https://inference.baseten.co/v1", "deepseek-ai/DeepSeek-V4-Pro"),
		catalogued("cerebras", "CEREBRAS_API_KEY", "https://api.cerebras.ai/v1", "gpt-oss-120b"),
		catalogued("chutes", "CHUTES_API_KEY", "https://llm.chutes.ai/v1", "moonshotai/Kimi-K2.6-TEE"),
		catalogued("cortecs", "CORTECS_API_KEY", "https://api.cortecs.ai/v1", "qwen3-coder-30b-a3b-instruct"),
		catalogued("deepseek", "DEEPSEEK_API_KEY", "https://api.deepseek.com/v1", "deepseek-v4-pro"),
		catalogued("fireworks", "FIREWORKS_API_KEY", "https://api.fireworks.ai/inference/v1", "accounts/fireworks/models/deepseek-v4-pro-0813"),
		catalogued("huggingface", "HF_TOKEN", "https://router.huggingface.co/v1", "zai-org/GLM-5.2:fireworks-ai"),
		catalogued("ionet", "IONET_API_KEY", "https://api.intelligence.io.solutions/api/v1", "moonshotai/Kimi-K2.5"),
		anthropicLike("kimi-coding", "KIMI_CODING_API_KEY", "https://api.kimi.com/coding", "kimi-for-coding"),
		anthropicLike("minimax", "MINIMAX_API_KEY", "https://api.minimax.io/anthropic", "MiniMax-M2.7"),
		anthropicLike("minimax-china", "MINIMAX_API_KEY", "https://api.minimaxi.com/anthropic", "MiniMax-M2.7"),
		catalogued("moonshot", "MOONSHOT_API_KEY", "https://api.moonshot.ai/v1", "kimi-k3"),
		catalogued("nebius", "NEBIUS_API_KEY", "https://api.tokenfactory.nebius.com/v1", "moonshotai/Kimi-K2.5"),
		catalogued("neuralwatt", "NEURALWATT_API_KEY", "https://api.neuralwatt.com/v1", "glm-5.2"),
		catalogued("opencode-go", "OPENCODE_API_KEY", "https://opencode.ai/zen/go/v1", "minimax-m2.7"),
		catalogued("opencode-zen", "OPENCODE_API_KEY", "https://opencode.ai/zen/v1", "deepseek-v4-flash-free"),
		catalogued("qiniucloud", "QINIUCLOUD_API_KEY", "https://api.qnaigc.com/v1", "minimax/minimax-m2.5"),
		catalogued("scaleway", "SCW_SECRET_KEY", "https://api.scaleway.ai/v1", "qwen3.6-35b-a3b"),
		catalogued("synthetic", "SYNTHETIC_API_KEY", "https://api.synthetic.new/openai/v1", "syn:large:text"),
		catalogued("venice", "VENICE_API_KEY", "https://api.venice.ai/api/v1", "claude-fable-5"),
		catalogued("vercel", "VERCEL_API_KEY", "https://ai-gateway.vercel.sh/v1", "anthropic/claude-sonnet-4"),
		catalogued("xai", "XAI_API_KEY", "https://api.x.ai/v1", "grok-4.5"),
		catalogued("zai", "ZAI_API_KEY", "https://api.z.ai/api/coding/paas/v4", "glm-5.2"),
		catalogued("zhipu", "ZHIPU_API_KEY", "https://open.bigmodel.cn/api/paas/v4", "glm-4.7"),
		catalogued("zhipu-coding", "ZHIPU_API_KEY", "https://open.bigmodel.cn/api/coding/paas/v4", "glm-5.2"),
	}
}

// MoveTo replaces the provider's address. Servers that stand in for OpenAI
// seldom speak Responses, so its format then becomes Chat.
func (p *Provider) MoveTo(url string) {
	if url == p.URL {
		return
	}
	if p.URL, p.plainIDs = url, false; p.API == Responses && p.ID == "openai" {
		p.API = Chat
	}
}

func (p *Provider) endpoint(model string) wire.Endpoint {
	return wire.Endpoint{Provider: p.ID, Model: model, URL: p.URL, Key: p.Key, Stall: p.Stall}
}

// IsOwn reports whether the provider is a server that the user runs or has
// added, of which nothing is known beforehand.
func (p *Provider) IsOwn() bool { return p.Catalogued == "" && !p.Detected }
