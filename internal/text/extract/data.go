package extract

import (
	"context"
	"strings"

	"fineprint.example/fineprint/internal/record"
)

// readData reads every format but HTML.
func (r *Reader) readData(ctx context.Context, doc *document, resp *record.Response, rules *rules, opts Options) (failure *record.Failure) {
	switch doc.media.format {
	case formatPDF:
		doc.Text, failure = r.pdf.read(ctx, resp.Body)
	case formatJSON:
		doc.Text, failure = readJSON(ctx, decode(resp, doc.media.format), rules.query)
	case formatXML:
		doc.Text, failure = readXML(decode(resp, doc.media.format))
	case formatText:
		doc.Text = literalLines(string(decode(resp, doc.media.format)))
		if strings.Contains(doc.media.name, "csv") {
			doc.Text = withoutEmptyRows(doc.Text)
		}
		failure = noticeInText(doc.Text, opts.Anchor)
	default:
		failure = fail(record.ReasonUnsupportedType, "The reply is of type %s.", quote(doc.media.name))
	}
	if failure != nil || doc.Text == "" {
		return failure
	}
	return rules.checkType(doc.media, opts)
}
