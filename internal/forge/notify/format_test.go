package notify_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"fineprint.example/fineprint/internal/forge/notify"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

// service stands in for a chat. It takes a body as that chat's documentation says, and returns the text that it shows.
type service func(r *http.Request, body []byte) (shown string, err error)

func discord(r *http.Request, body []byte) (string, error) {
	var post struct {
		Content  string
		Flags    int
		Mentions *struct{ Parse *[]string } `json:"allowed_mentions"`
	}
	switch err := json.Unmarshal(body, &post); {
	case err != nil || post.Content == "" || len(utf16.Encode([]rune(post.Content))) > 2000:
		return "", fmt.Errorf("content must have 1 to 2,000 characters: %d bytes, %w", len(post.Content), err)
	case post.Mentions == nil || post.Mentions.Parse == nil || len(*post.Mentions.Parse) > 0 || post.Flags != 4:
		return "", errors.New("mentions or embeds are on")
	case r.URL.Query().Get("wait") != "true" || r.URL.Query().Get("thread_id") != "7":
		return "", errors.New("the query is " + r.URL.RawQuery)
	}
	inner, _, _ := strings.Cut(strings.TrimPrefix(post.Content, "```\n"), "\n```")
	return inner, nil
}

func teams(_ *http.Request, body []byte) (string, error) {
	var post struct {
		Type        string
		Attachments []struct {
			ContentType string
			Content     struct {
				Type, Version string
				Body          []struct {
					Type    string
					Inlines []struct{ Type, Text string }
				}
			}
		}
	}
	if err := json.Unmarshal(body, &post); err != nil || len(body) > 20_000 || post.Type != "message" || len(post.Attachments) != 1 {
		return "", fmt.Errorf("%d bytes are not a small message with one attachment: %w", len(body), err)
	}
	card := post.Attachments[0].Content
	if post.Attachments[0].ContentType != "application/vnd.microsoft.card.adaptive" || card.Type != "AdaptiveCard" || card.Version != "1.2" {
		return "", errors.New("the attachment is no Adaptive Card")
	}
	var lines []string
	for _, block := range card.Body {
		if block.Type != "RichTextBlock" || len(block.Inlines) != 1 || block.Inlines[0].Type != "TextRun" || block.Inlines[0].Text == "" {
			return "", fmt.Errorf("%v is not plain text", block)
		}
		lines = append(lines, block.Inlines[0].Text)
	}
	return strings.Join(lines, "\n"), nil
}

func slack(_ *http.Request, body []byte) (string, error) {
	var post struct{ Text string }
	if err := json.Unmarshal(body, &post); err != nil || post.Text == "" || len(post.Text) > 4000 {
		return "", fmt.Errorf("text must have 1 to 4,000 characters: %w", err)
	}
	inner, _, _ := strings.Cut(strings.TrimPrefix(post.Text, "```\n"), "\n```")
	return inner, nil
}

// handedOver gives each request to a handler, and opens no connection.
type handedOver http.HandlerFunc

func (h handedOver) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	h(recorder, r)
	return recorder.Result(), nil
}

func sendTo(t *testing.T, address string, m notify.Message, handler http.HandlerFunc) error {
	return notify.New(env(hookVar, address), notify.Options{Client: &http.Client{Transport: handedOver(handler)}}).Webhook(t.Context(), hookVar, m)
}

func TestEachServiceGetsItsOwnForm(t *testing.T) {
	const hostile = "``` @everyone <@1> <at>All</at> [a](https://other.example) {{DATE(2027-01-02T00:00:00Z)}}"
	for _, c := range []struct {
		address string
		format  source.WebhookFormat
		service service
	}{
		{"https://discord.com/api/webhooks/1/key?thread_id=7", "", discord},
		{"https://relay.example/key?thread_id=7", source.Discord, discord},
		{"https://discord.com/api/webhooks/1/key/slack", "", slack},
		{"https://team.webhook.office.com/webhookb2/key", "", teams},
		{"https://prod-1.westeurope.logic.azure.com:443/workflows/key", "", teams},
		{"https://key.environment.api.powerplatform.com/powerautomate/key", "", teams},
		{"https://notdiscord.com/hooks/key", "", slack},
	} {
		for _, filler := range []string{"", strings.Repeat("a\n", 9000), strings.Repeat("😀語\"<\n", 9000), strings.Repeat(strings.Repeat("&", 9000)+"\n", 40)} {
			m := notify.Message{Subject: "1 changed", Text: "Pro: $15 → $19\n" + hostile + "\n" + filler, Link: "https://forge.example/1", Format: c.format}
			var shown string
			err := sendTo(t, c.address, m, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				var err error
				if shown, err = c.service(r, body); err != nil || !strings.Contains(string(body), m.Link) {
					t.Errorf("%s: %v", c.address, err)
					w.WriteHeader(http.StatusBadRequest)
				}
			})
			live := regexp.MustCompile("[`<>]|@[a-z]|://|{{").FindString(shown)
			if err != nil || !strings.Contains(shown, "Pro: $15 → $19") || live != "" || strings.HasSuffix(shown, "more lines") != (filler != "") {
				t.Errorf("%s: %v; %q is live in %.200q", c.address, err, live, shown)
			}
		}
	}
}

func TestPlainJSONHoldsAllAsItIs(t *testing.T) {
	m := notify.Message{ID: "digest-7", At: digest.At, Subject: "1 changed", Text: strings.Repeat("@a <b>\n", 9000), Format: source.PlainJSON}
	m.Digest = &record.Digest{Counts: record.Counts{Changed: 1}}
	var got struct {
		ID, At, Subject, Text string
		Digest                record.Digest
	}
	err := sendTo(t, "https://program.example/", m, func(_ http.ResponseWriter, r *http.Request) { _ = json.NewDecoder(r.Body).Decode(&got) })
	if err != nil || got.ID != m.ID || got.At != "2030-01-02T03:04:05Z" || got.Subject != m.Subject || got.Text != m.Text || got.Digest.Counts.Changed != 1 {
		t.Errorf("%v: %.200v", err, got)
	}
}

func TestOnlyAFaultOfTheMessageIsARefusal(t *testing.T) {
	for _, c := range []struct {
		status         int
		body           string
		fails, refused bool
	}{
		{202, "", false, false}, {200, "1", false, false}, {400, "", true, true}, {413, "", true, true}, {404, "", true, false}, {429, "", true, false},
		{200, "Microsoft Teams endpoint returned HTTP error 413 with ContextId", true, true},
		{200, "Microsoft Teams endpoint returned HTTP error 429 with ContextId", true, false},
	} {
		err := sendTo(t, "https://team.webhook.office.com/key", digest, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		if (err != nil) != c.fails || errors.Is(err, notify.ErrRefused) != c.refused {
			t.Errorf("%d %q: %v", c.status, c.body, err)
		}
	}
}
