package notify

import (
	"encoding/json"
	"net/url"
	"strings"
	"time"
	"unicode/utf16"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

// What each service takes.
const (
	// maxSlack is in bytes. Slack splits a text of more than 4,000 characters, which would break the fence, and
	// older Mattermost servers have the same limit.
	maxSlack = 3900
	// maxDiscord is in characters. Counting UTF-16 units errs on the safe side.
	maxDiscord = 2000
	// maxTeams is in bytes of the card's lines. Teams takes about 28 KB, in which it counts more than it was sent.
	maxTeams = 16_000
)

// formatOf tells a service by its address. Slack's form is also that of Mattermost, which may be on any host.
func formatOf(address *url.URL) source.WebhookFormat {
	on := func(domains ...string) bool {
		for _, domain := range domains {
			if strings.HasSuffix("."+source.HostName(address.Hostname()), "."+domain) {
				return true
			}
		}
		return false
	}
	switch {
	case on("discord.com", "discordapp.com") && !strings.HasSuffix(address.Path, "/slack"):
		return source.Discord
	case on("webhook.office.com", "logic.azure.com", "logic.azure.us", "powerplatform.com"):
		return source.Teams
	}
	return source.Slack
}

func encode(format source.WebhookFormat, m Message) ([]byte, error) {
	switch format {
	case source.Discord:
		return json.Marshal(discordBody(m))
	case source.Teams:
		return json.Marshal(teamsBody(m))
	case source.PlainJSON:
		return json.Marshal(plainPost{m.ID, m.At, oneLine(m.Subject), printable(m.Text), m.Link, m.Digest})
	}
	return json.Marshal(slackPost{Text: codeBlock(m, maxSlack, func(text string) int { return len(text) })})
}

// slackPost is the body of an incoming webhook. Mattermost reads Text and ignores the rest.
type slackPost struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

// plainPost is for programs, so nothing in it is cut or defused.
type plainPost struct {
	ID      string         `json:"id"`
	At      time.Time      `json:"at"`
	Subject string         `json:"subject"`
	Text    string         `json:"text"`
	Link    string         `json:"link,omitempty"`
	Digest  *record.Digest `json:"digest,omitempty"`
}

type discordPost struct {
	Content  string `json:"content"`
	Flags    int    `json:"flags"`
	Mentions struct {
		Parse [0]string `json:"parse"` // none
	} `json:"allowed_mentions"`
}

func discordBody(m Message) discordPost {
	const suppressEmbeds = 1 << 2
	units := func(text string) int { return len(utf16.Encode([]rune(text))) }
	return discordPost{Content: codeBlock(m, maxDiscord, units), Flags: suppressEmbeds}
}

// teamsPost is a message with one Adaptive Card, which is all that a Teams workflow shows.
type teamsPost struct {
	Type        string        `json:"type"`
	Attachments [1]attachment `json:"attachments"`
}

type attachment struct {
	ContentType string `json:"contentType"`
	Content     card   `json:"content"`
}

type card struct {
	Schema  string     `json:"$schema"`
	Type    string     `json:"type"`
	Version string     `json:"version"`
	Body    []cardLine `json:"body"`
	Actions []openURL  `json:"actions,omitempty"`
	Teams   cardLayout `json:"msteams"`
}

type cardLayout struct {
	Width string `json:"width"`
}

// cardLine is a RichTextBlock, which reads no Markdown, as a TextBlock would.
type cardLine struct {
	Type    string     `json:"type"`
	Spacing string     `json:"spacing"`
	Inlines [1]textRun `json:"inlines"`
}

type textRun struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type openURL struct {
	Type  string `json:"type"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

func teamsBody(m Message) teamsPost {
	lineOf := func(text, spacing string) cardLine {
		return cardLine{"RichTextBlock", spacing, [1]textRun{{"TextRun", text}}}
	}
	encodedSize := func(text string) int {
		encoded, _ := json.Marshal(lineOf(text, "Medium")) // plain data always encodes
		return len(encoded)
	}
	c := card{Schema: "http://adaptivecards.io/schemas/adaptive-card.json", Type: "AdaptiveCard", Version: "1.2", Teams: cardLayout{"Full"}}
	spacing := "None"
	for _, text := range chatLines(m, maxTeams, encodedSize) {
		if text == "" {
			spacing = "Medium"
			continue
		}
		c.Body, spacing = append(c.Body, lineOf(text, spacing)), "None"
	}
	if address := link(m); address != "" {
		c.Actions = []openURL{{"Action.OpenUrl", "Open the digest", address}}
	}
	return teamsPost{"message", [1]attachment{{"application/vnd.microsoft.card.adaptive", c}}}
}
