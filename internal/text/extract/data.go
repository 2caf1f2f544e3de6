package extract

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/data"
	"fineprint.example/fineprint/internal/text/lines"
	"fineprint.example/fineprint/internal/text/media"
	"fineprint.example/fineprint/internal/text/office"
	"fineprint.example/fineprint/internal/text/pdf"
	"fineprint.example/fineprint/internal/text/standin"
)

const (
	// parsedAtOnce bounds the bytes that are being parsed at one time, since a parser takes many times as much.
	parsedAtOnce = 16 << 20
	// packing is about how much larger a Word or Excel file is inside.
	packing = 10
)

// formats is what the readers of the formats other than HTML share.
type formats struct {
	pdf     *pdf.Engine
	parsing *semaphore.Weighted
}

func newFormats(cacheDir string) formats {
	return formats{pdf.NewEngine(cacheDir), semaphore.NewWeighted(parsedAtOnce)}
}

// readData reads every format but HTML, and applies the source's rules.
func (f formats) readData(ctx context.Context, doc *document, resp *record.Reply, rules *rules, opts Options) *record.Failure {
	read, failure := f.parse(ctx, doc, resp, rules, opts)
	if failure == nil && read.Text != "" {
		failure = rules.checkType(doc.media, opts)
	}
	if failure != nil {
		return failure
	}
	doc.Text, doc.Margin = read.Text, read.Margin
	if failure := doc.filter(rules, opts); failure != nil {
		return failure
	}
	if read.IsFeed && opts.Earlier != nil {
		if earlier := opts.Earlier(); data.OnlyDropped(earlier, doc.Text) {
			doc.Text = earlier
		}
	}
	return nil
}

func (f formats) parse(ctx context.Context, doc *document, resp *record.Reply, rules *rules, opts Options) (data.Document, *record.Failure) {
	weight := int64(len(resp.Body))
	switch doc.media.Format {
	case media.PDF: // the engine has its own bounds
		read, failure := f.pdf.Read(ctx, resp.Body)
		doc.narrowed = read.Scanned // a hash is short, whatever the page says
		return data.Document{Text: read.Text, Margin: read.Margin}, failure
	case media.Office:
		weight *= packing
	}
	weight = min(weight, parsedAtOnce)
	if f.parsing.Acquire(ctx, weight) != nil {
		return data.Document{}, outOfBudget()
	}
	defer f.parsing.Release(weight)

	switch doc.media.Format {
	case media.Office:
		read, failure := office.Read(ctx, resp.Body)
		return data.Document{Text: read.Text, Margin: read.Margin}, failure
	case media.JSON:
		return data.JSON(ctx, media.Decode(resp), rules.query)
	case media.XML:
		return data.XML(ctx, media.Decode(resp), data.Selection{Select: rules.selects, Exclude: rules.excludes, OrWhole: opts.SitePage})
	case media.Calendar:
		return data.Calendar(media.Decode(resp))
	case media.Text, media.YAML:
		body := media.Decode(resp)
		text := lines.Literal(string(body))
		if failure := standin.InText(text, opts.Anchor); failure != nil {
			return data.Document{}, failure
		}
		if doc.media.Format == media.YAML {
			return data.YAML(ctx, body, rules.query)
		}
		if strings.Contains(doc.media.Name, "csv") {
			text = withoutEmptyRows(text)
		}
		return data.Document{Text: text}, nil
	}
	return data.Document{}, record.Fail(record.ReasonUnsupportedType, "The reply is of type %s.", lines.Quote(doc.media.Name))
}

// withoutEmptyRows drops the lines of bare separators that a spreadsheet saves for rows with nothing in them.
func withoutEmptyRows(text string) string {
	return lines.Join(slices.DeleteFunc(lines.Split(text), func(row string) bool { return strings.Trim(row, ",;\t ") == "" }))
}
