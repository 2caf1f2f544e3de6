package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v62/github"

	"fineprint.example/fineprint/internal/record"
)

// A marker is an HTML comment by which a run knows its own work. It counts only at the very start of a pull
// request's body, or as the last line of an issue or comment. Those places are ours, so quoted text cannot forge one.
const (
	closedMarker = "<!-- fineprint:closed -->"
	noteEnd      = "<!-- fineprint:end of note -->"
	boardMarker  = "<!-- fineprint:board %d after %d -->"
)

// GitHub's limits, in characters. Gitea cuts titles one sooner.
const (
	maxBody  = 65536
	maxTitle = 255
)

func commentMarker(key string) string {
	return "<!-- fineprint:comment " + record.Sum([]byte(key))[:20] + " -->"
}

// proposedBody keeps a body from reading as closed by a run.
func proposedBody(body string) string {
	if strings.HasPrefix(strings.TrimSpace(body), closedMarker) {
		body = `\` + strings.TrimSpace(body)
	}
	return cut(body, maxBody)
}

func withClosingNote(body, note string) string {
	return cut(closedMarker+"\n"+note+"\n\n"+noteEnd+"\n\n"+withoutClosingNote(body), maxBody)
}

func withoutClosingNote(body string) string {
	rest, ok := strings.CutPrefix(body, closedMarker)
	if !ok {
		return body
	}
	if _, after, ok := strings.Cut(rest, noteEnd); ok {
		rest = after
	}
	return proposedBody(strings.TrimLeft(rest, "\r\n"))
}

// withLastLines ends body with tail, which is kept whole.
func withLastLines(body, tail string) string {
	tail = "\n\n" + tail
	return cut(strings.TrimRight(body, "\n"), maxBody-utf8.RuneCountInString(tail)) + tail
}

func lastLine(body string) string {
	body = strings.TrimSpace(body)
	return body[strings.LastIndexByte(body, '\n')+1:]
}

// cut returns the first n characters of text.
func cut(text string, n int) string {
	for i := range text {
		if n == 0 {
			return text[:i]
		}
		n--
	}
	return text
}

// giteaActions is the id of the user as whom Gitea's workflows act.
const giteaActions = -2

// ours reports whether a run can have written as author: the token's own user, or an app, which only the
// repository's owner can let in. Anyone else's marker is an imitation.
func (f *Forge) ours(ctx context.Context, a access, author *gh.User) (bool, error) {
	if author.GetType() == "Bot" || author.GetID() == giteaActions {
		return true, nil
	}
	if f.self == nil {
		var self gh.User
		// GitHub refuses this question to an app's token, which has no user.
		err := f.api.get(ctx, a, "user", &self)
		if err != nil && (f.site.gitea || !answered(err, http.StatusForbidden)) {
			return false, fmt.Errorf("ask whose token this is: %w", err)
		}
		f.self = new(self.GetLogin())
	}
	return *f.self != "" && strings.EqualFold(*f.self, author.GetLogin()), nil
}
