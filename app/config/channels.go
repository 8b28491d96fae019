package config

// Channel is a chat service that replies can be delivered to.
type Channel struct {
	// Account is the one in use unless another is named.
	Account
	Accounts map[string]Account `key:"accounts"`
}

// Account is one sender on a channel.
type Account struct {
	TokenEnv      string `key:"token_env"`
	URL           string `key:"url"`
	PhoneNumberID string `key:"phone_number_id"`
	To            string `key:"to"`
}
