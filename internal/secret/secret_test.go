package secret

import "testing"

func TestRedactLeavesNoRemnant(t *testing.T) {
	if got := Redact("a key, and https://chat.example/key/more", "", "key", "https://chat.example/key/more"); got != "a ***, and ***" {
		t.Errorf("got %q", got)
	}
}
