// Package contract holds only tests: what every wire format must do, against a
// server that refuses what the real services refuse.
package contract
