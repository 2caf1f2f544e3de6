package ledger

import (
	"bytes"
	"encoding/json"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// inParts runs fn on consecutive parts of n items, one part for each core.
func inParts(n int, fn func(part, from, to int) error) error {
	var group errgroup.Group
	parts := partsFor(n)
	for part := range parts {
		group.Go(func() error { return fn(part, n*part/parts, n*(part+1)/parts) })
	}
	return group.Wait()
}

func partsFor(n int) int {
	const worthAGoroutine = 100
	return max(1, min(runtime.GOMAXPROCS(0), n/worthAGoroutine))
}

// encodeLines writes one JSON value a line.
func encodeLines[T any](values []T) ([]byte, error) {
	parts := make([][]byte, partsFor(len(values)))
	err := inParts(len(values), func(part, from, to int) error {
		var buffer bytes.Buffer
		encoder := json.NewEncoder(&buffer)
		encoder.SetEscapeHTML(false)
		for i := from; i < to; i++ {
			if err := encoder.Encode(&values[i]); err != nil {
				return err
			}
		}
		parts[part] = buffer.Bytes()
		return nil
	})
	return bytes.Join(parts, nil), err
}

func decodeLines[T any](data []byte) ([]T, error) {
	lines := slices.Collect(bytes.Lines(data))
	values := make([]T, len(lines))
	return values, inParts(len(lines), func(_, from, to int) error {
		for i := from; i < to; i++ {
			if err := json.Unmarshal(lines[i], &values[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// linesWith returns the lines in which a field has the given value, found without decoding the others. Quotes inside
// a JSON string are escaped, so no watched text can imitate the field.
func linesWith(data []byte, field, value string) []byte {
	quoted, _ := encodeLines([]string{value}) // a string always encodes
	needle := append([]byte(`"`+field+`":`), bytes.TrimSpace(quoted)...)
	var found []byte
	for {
		at := bytes.Index(data, needle)
		if at < 0 {
			return found
		}
		start := bytes.LastIndexByte(data[:at], '\n') + 1
		line, rest, _ := bytes.Cut(data[start:], []byte("\n"))
		found, data = append(append(found, line...), '\n'), rest
	}
}
