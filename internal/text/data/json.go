package data

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/itchyny/gojq"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/lines"
)

// lenient accepts what encoding/json does: a key that stands twice, and half of a surrogate pair.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// JSON writes each value of the body, or what the query makes of it, with sorted keys and a line for each member.
// The query may be nil.
func JSON(ctx context.Context, body []byte, query *gojq.Code) (Document, *record.Failure) {
	values, size, failure := splitJSON(body)
	switch {
	case failure != nil:
		return Document{}, failure
	case len(values) == 1 && isErrorObject(values[0]):
		return Document{}, record.Fail(record.ReasonErrorPage, "The reply holds nothing but an error: %.120q.", lines.One(string(body)))
	case query != nil:
		inputs := make([]any, len(values))
		for i, value := range values {
			decoder := json.NewDecoder(bytes.NewReader(value))
			decoder.UseNumber()
			if err := decoder.Decode(&inputs[i]); err != nil {
				return Document{}, notJSON(err)
			}
		}
		return runQuery(ctx, query, inputs)
	case size > maxTextBytes:
		return Document{}, tooMuchText()
	}
	// The text is laid out as it is, since a tree of its values would take ten times the memory.
	text := make([]byte, 0, size)
	layout := append([]jsontext.Options{jsontext.ReorderRawObjects(true), jsontext.WithIndent("  "), jsontext.SpaceAfterColon(true), jsontext.PreserveRawStrings(false)}, lenient...)
	for _, value := range values {
		var err error
		if text, err = jsontext.AppendFormat(text, value, layout...); err != nil {
			return Document{}, notJSON(err)
		}
		text = append(text, '\n')
	}
	return Document{Text: lines.Literal(string(text))}, nil
}

// splitJSON returns the one value of a body, or several as in JSON Lines, and about how long they are when indented.
func splitJSON(body []byte) (values [][]byte, size int, failure *record.Failure) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), lenient...)
	for start := int64(0); ; {
		switch _, err := decoder.ReadToken(); {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, 0, record.Fail(record.ReasonCutOff, "The JSON stops before its end.")
		case errors.Is(err, io.EOF):
			return values, size + len(body), nil
		case err != nil:
			return nil, 0, notJSON(err)
		}
		depth := decoder.StackDepth()
		if kind, count := decoder.StackIndex(depth); kind != '{' || count%2 == 0 { // a key shares its value's line
			size += 2*depth + 2
		}
		if end := decoder.InputOffset(); depth == 0 {
			values, start = append(values, body[start:end]), end
		}
	}
}

func notJSON(err error) *record.Failure {
	// The library words its message differently from run to run, so that nobody relies on it.
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return record.Fail(record.ReasonMalformed, "The reply is not valid JSON at byte %d: %.120q.", syntax.ByteOffset, syntax.Err)
	}
	return record.Fail(record.ReasonMalformed, "The reply is not valid JSON: %.120q.", err)
}

// isErrorObject reports whether a value is how an API says no: an error, and beside it only words about the error.
func isErrorObject(value []byte) bool {
	const longest = 64 << 10
	var object map[string]json.RawMessage
	if len(value) > longest || json.Unmarshal(value, &object) != nil {
		return false
	}
	for key := range object {
		switch key {
		case "error", "error_description", "message", "code", "status", "success", "ok":
		default:
			return false
		}
	}
	var words string
	var cause struct{ Message *json.RawMessage }
	return json.Unmarshal(object["error"], &words) == nil && words != "" || json.Unmarshal(object["error"], &cause) == nil && cause.Message != nil
}
