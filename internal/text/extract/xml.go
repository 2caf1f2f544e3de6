package extract

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/lines"
)

// maxXMLLine is the length in bytes past which a line of XML is broken between its tags.
const maxXMLLine = 500

// readXML keeps a document as it is written, attributes and all. One that is written on a single line is broken
// up, so that a change, or an ignore rule, does not take in the whole of it.
func readXML(body []byte) (string, *record.Failure) {
	if endsInsideXML(body) {
		return "", record.Fail(record.ReasonCutOff, "The XML stops before its end.")
	}
	var out lines.Builder
	for line := range strings.Lines(string(body)) {
		if len(line) > maxXMLLine {
			line = strings.ReplaceAll(line, "><", ">\n<")
		}
		out.Literal(line)
	}
	return out.String(), nil
}

// endsInsideXML reports whether the body ends with an element still open. Other faults leave it readable as text.
func endsInsideXML(body []byte) bool {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var root xml.Name
	for open := 0; ; {
		token, err := decoder.RawToken()
		if err != nil {
			return errors.Is(err, io.EOF) && open > 0 || !errors.Is(err, io.EOF) && decoder.InputOffset() == int64(len(body))
		}
		switch token := token.(type) {
		case xml.StartElement:
			if open == 0 || token.Name == root {
				root, open = token.Name, open+1
			}
		case xml.EndElement:
			if token.Name == root {
				open--
			}
		}
	}
}
