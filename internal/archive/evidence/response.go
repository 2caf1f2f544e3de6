package evidence

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"fineprint.example/fineprint/internal/record"
)

// write puts a reply in its stored form: a line with the status and the final URL, the headers, an empty line,
// and the body with its Content-Encoding undone.
func write(w io.Writer, resp *record.Reply) error {
	var head bytes.Buffer
	fmt.Fprintf(&head, "%d %s\r\n", resp.Status, resp.URL)
	if err := resp.Header.WriteSubset(&head, map[string]bool{"Set-Cookie": true, "Set-Cookie2": true}); err != nil {
		return err
	}
	head.WriteString("\r\n")
	_, err := io.Copy(w, io.MultiReader(&head, bytes.NewReader(resp.Body)))
	return err
}

func read(r io.Reader, rendered bool) (*record.Reply, error) {
	text := textproto.NewReader(bufio.NewReader(r))
	resp := &record.Reply{Rendered: rendered}
	first, err := text.ReadLine()
	if err == nil {
		status, url, _ := strings.Cut(first, " ") // a query may hold spaces
		resp.URL = url
		resp.Status, err = strconv.Atoi(status)
	}
	header, headerErr := text.ReadMIMEHeader()
	body, bodyErr := io.ReadAll(text.R)
	if err := errors.Join(err, headerErr, bodyErr); err != nil {
		return nil, fmt.Errorf("a stored reply cannot be read: %w", err)
	}
	resp.Header, resp.Body = http.Header(header), body
	return resp, nil
}

// compressors are used again because each holds most of a megabyte, which is more than most pages.
var compressors = sync.Pool{New: func() any {
	zip, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only for a level that does not exist
	return zip
}}

func pack(resp *record.Reply) ([]byte, error) {
	zip := compressors.Get().(*gzip.Writer)
	defer compressors.Put(zip)
	packed := bytes.NewBuffer(make([]byte, 0, len(resp.Body)/4))
	zip.Reset(packed)
	err := errors.Join(write(zip, resp), zip.Close())
	return packed.Bytes(), err
}

// Unpack reads a ".http.gz" file.
func Unpack(packed []byte, rendered bool) (*record.Reply, error) {
	zip, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return read(zip, rendered)
}
