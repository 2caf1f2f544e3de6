// Package secret keeps tokens, passwords and private addresses out of what is printed or stored.
package secret

import (
	"slices"
	"strings"
)

// Redact replaces each of the secrets in text with stars. Empty ones are passed over.
func Redact(text string, secrets ...string) string {
	// The longest go first, so that a secret which holds another leaves no remnant.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
