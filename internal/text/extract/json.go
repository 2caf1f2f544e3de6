package extract

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/itchyny/gojq"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/lines"
)

const (
	queryTimeLimit = 5 * time.Second
	// maxTextBytes bounds the text of a format that can say much in few bytes.
	maxTextBytes = 128 << 20
)

// readJSON writes each value of the body, or what the query makes of it, with sorted keys and a line per member.
func readJSON(ctx context.Context, body []byte, query *gojq.Code) (string, *record.Failure) {
	values, failure := decodeJSON(body)
	if failure != nil {
		return "", failure
	}
	if len(values) == 1 && isErrorObject(values[0]) {
		return "", record.Fail(record.ReasonErrorPage, "The reply holds nothing but an error: %s.", lines.Quote(lines.One(string(body))))
	}
	if query != nil {
		if values, failure = runQuery(ctx, query, values); failure != nil {
			return "", failure
		}
	}
	if indentedSize(values, 0, maxTextBytes) > maxTextBytes {
		return "", tooMuchText()
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	for _, value := range values {
		// A string that a query picks is text in its own right, unless it could be taken for another value.
		if words, ok := value.(string); ok && query != nil && strings.TrimSpace(words) != "" && !json.Valid([]byte(words)) {
			text.WriteString(words + "\n")
		} else if err := encoder.Encode(value); err != nil {
			return "", record.Fail(record.ReasonQueryFailed, "The query's result is not JSON: %s.", lines.Quote(err.Error()))
		}
	}
	return lines.Literal(text.String()), nil
}

// decodeJSON reads one value, or several in a row as in JSON Lines.
func decodeJSON(body []byte) ([]any, *record.Failure) {
	decoder := json.NewDecoder(strings.NewReader(repairUTF8(body)))
	decoder.UseNumber()
	var values []any
	for {
		var value any
		switch err := decoder.Decode(&value); {
		case err == nil:
			values = append(values, value)
		case errors.Is(err, io.EOF):
			return values, nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, record.Fail(record.ReasonCutOff, "The JSON stops before its end.")
		default:
			return nil, record.Fail(record.ReasonMalformed, "The reply is not valid JSON: %s.", lines.Quote(err.Error()))
		}
	}
}

// repairUTF8 keeps stray bytes apart as lines does, before the decoder would make U+FFFD of them all.
func repairUTF8(body []byte) string {
	if utf8.Valid(body) {
		return string(body)
	}
	return lines.Literal(string(body))
}

func runQuery(ctx context.Context, query *gojq.Code, inputs []any) ([]any, *record.Failure) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeLimit)
	defer cancel()
	var results []any
	found, size := false, 0
	for _, input := range inputs {
		outputs := query.RunWithContext(ctx, input)
		for output, more := outputs.Next(); more; output, more = outputs.Next() {
			if ctx.Err() != nil {
				return nil, record.Fail(record.ReasonTooComplex, "The query did not end within %s.", queryTimeLimit)
			}
			if err, failed := output.(error); failed {
				return nil, record.Fail(record.ReasonQueryFailed, "The query failed: %s.", lines.Quote(err.Error()))
			}
			if size += indentedSize(output, 0, maxTextBytes); size > maxTextBytes {
				return nil, tooMuchText()
			}
			results, found = append(results, output), found || output != nil
		}
	}
	if !found {
		return nil, record.Fail(record.ReasonQueryFailed, "The query found nothing in the reply.")
	}
	return results, nil
}

// indentedSize estimates the bytes that a value takes as text, and stops counting past limit.
func indentedSize(value any, depth, limit int) int {
	size := 2*depth + 8
	switch value := value.(type) {
	case string:
		size += len(value)
	case []any:
		for i := 0; i < len(value) && size <= limit; i++ {
			size += indentedSize(value[i], depth+1, limit-size)
		}
	case map[string]any:
		for key, member := range value {
			if size <= limit {
				size += len(key) + indentedSize(member, depth+1, limit-size)
			}
		}
	}
	return size
}

func tooMuchText() *record.Failure {
	return record.Fail(record.ReasonTooComplex, "The text would be longer than %d MiB.", maxTextBytes>>20)
}

// isErrorObject reports whether a value is how an API says no: an error, and beside it only words about the error.
func isErrorObject(value any) bool {
	object, _ := value.(map[string]any)
	for key := range object {
		switch key {
		case "error", "error_description", "message", "code", "status", "success", "ok":
		default:
			return false
		}
	}
	switch cause := object["error"].(type) {
	case string:
		return cause != ""
	case map[string]any:
		return cause["message"] != nil
	}
	return false
}
