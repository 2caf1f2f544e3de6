package extract

import (
	"context"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/lines"
	"fineprint.example/fineprint/internal/text/media"
	"fineprint.example/fineprint/internal/text/standin"
)

// readData reads every format but HTML.
func (r *Reader) readData(ctx context.Context, doc *document, resp *record.Response, rules *rules, opts Options) (failure *record.Failure) {
	switch doc.media.Format {
	case media.PDF:
		doc.Text, failure = r.pdf.read(ctx, resp.Body)
	case media.JSON:
		doc.Text, failure = readJSON(ctx, media.Decode(resp), rules.query)
	case media.XML:
		doc.Text, failure = readXML(media.Decode(resp))
	case media.Text, media.YAML, media.Calendar:
		doc.Text = lines.Literal(string(media.Decode(resp)))
		if strings.Contains(doc.media.Name, "csv") {
			doc.Text = withoutEmptyRows(doc.Text)
		}
		failure = standin.InText(doc.Text, opts.Anchor)
	default:
		failure = record.Fail(record.ReasonUnsupportedType, "The reply is of type %s.", lines.Quote(doc.media.Name))
	}
	if failure != nil || doc.Text == "" {
		return failure
	}
	return rules.checkType(doc.media, opts)
}

// withoutEmptyRows drops the lines of bare separators that a spreadsheet saves for rows with nothing in them.
func withoutEmptyRows(text string) string {
	return lines.Join(slices.DeleteFunc(lines.Split(text), func(row string) bool { return strings.Trim(row, ",;\t ") == "" }))
}
