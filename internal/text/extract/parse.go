package extract

import (
	"bytes"
	"context"
	"io"
	"time"

	"golang.org/x/net/html"

	"fineprint.example/fineprint/internal/record"
)

// The limits of an HTML page.
const (
	maxDepth       = 512 // the parser's own
	maxElements    = 1_000_000
	parseTimeLimit = 20 * time.Second
	// maxReopened bounds how many elements the parser may make up by reopening unclosed formatting.
	maxReopened = 4_000_000
)

// parse builds the tree of a page, or refuses one that would take more than its share of time or memory.
func parse(ctx context.Context, body []byte) (*html.Node, *record.Failure) {
	tags := bytes.Count(body, []byte("<"))
	if tags > maxElements && tags-bytes.Count(body, []byte("</")) > maxElements {
		return nil, fail(record.ReasonTooComplex, "The page has more than %d elements.", maxElements)
	}
	if tags > maxReopened/maxDepth && reopensTooMuch(body) {
		return nil, fail(record.ReasonTooComplex, "The page leaves too many formatting elements unclosed.")
	}
	ctx, cancel := context.WithTimeout(ctx, parseTimeLimit)
	defer cancel()
	root, err := html.Parse(interruptible{ctx, bytes.NewReader(body)})
	switch {
	case err == nil:
		return root, nil
	case ctx.Err() != nil:
		return nil, fail(record.ReasonTooComplex, "The page was not parsed within %s.", parseTimeLimit)
	}
	return nil, fail(record.ReasonTooComplex, "The page cannot be parsed: %s.", quote(err.Error()))
}

// reopensTooMuch estimates the copies that the parser makes of unclosed formatting elements, which it opens again
// in every later block. Of elements with the same attributes it keeps only three, so only distinct tags count.
func reopensTooMuch(body []byte) bool {
	var (
		open     [len(formatting)][]string
		distinct = map[string]bool{}
		copies   int
		buf      [8]byte
	)
	for copies <= maxReopened {
		at := bytes.IndexByte(body, '<')
		if at < 0 || at+2 >= len(body) {
			return false
		}
		body = body[at+1:]
		closing := body[0] == '/'
		if closing {
			body = body[1:]
		} else {
			copies += len(distinct)
		}
		name, end := tagName(buf[:0], body[:min(len(body), cap(buf))], 0)
		switch kind := formattingKind(name); {
		case string(name) == "td": // a cell ends all formatting
			open = [len(formatting)][]string{}
			clear(distinct)
		case kind < 0:
		case closing && len(open[kind]) > 0:
			last := len(open[kind]) - 1
			delete(distinct, open[kind][last])
			open[kind] = open[kind][:last]
		case !closing:
			for end < len(body) && body[end] != '>' && body[end] != '<' {
				end++
			}
			tag := string(body[:end])
			open[kind], distinct[tag] = append(open[kind], tag), true
		}
	}
	return true
}

var formatting = [...]string{"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}

func formattingKind(name []byte) int {
	for kind := range formatting {
		if string(name) == formatting[kind] {
			return kind
		}
	}
	return -1
}

// interruptible is a reader that fails once its context has ended.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
