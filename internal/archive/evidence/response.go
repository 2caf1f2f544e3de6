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

// write puts a response in its stored form: a line with the status and the final URL, the headers, an empty line,
// and the body with its Content-Encoding undone.
func write(w io.Writer, resp *record.Response) error {
	var head bytes.Buffer
	fmt.Fprintf(&head, "%d %s\r\n", resp.Status, resp.URL)
	if err := resp.Header.WriteSubset(&head, map[string]bool{"Set-Cookie": true, "Set-Cookie2": true}); err != nil {
		return err
	}
	head.WriteString("\r\n")
	_, err := io.Copy(w, io.MultiReader(&head, bytes.NewReader(resp.Body)))
	return err
}

func read(r io.Reader, rendered bool) (*record.Response, error) {
	text := textproto.NewReader(bufio.NewReader(r))
	resp := &record.Response{Rendered: rendered}
	first, err := text.ReadLine()
	if err == nil {
		status, url, _ := strings.Cut(first, " ") // a query may hold spaces
		resp.URL = url
		resp.Status, err = strconv.Atoi(status)
	}
	header, headerErr := text.ReadMIMEHeader()
	body, bodyErr := io.ReadAll(text.R)
	if err := errors.Join(err, headerErr, bodyErr); err != nil {
		return nil, fmt.Errorf("a stored response cannot be read: %w", err)
	}
	resp.Header, resp.Body = http.Header(header), body
	return resp, nil
}

type packer struct {
	buffer bytes.Buffer
	zip    *gzip.Writer
}

var packers = sync.Pool{New: func() any {
	zip, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only for a level that does not exist
	return &packer{zip: zip}
}}

// pack lends fn the compressed form of a response.
func pack(resp *record.Response, fn func([]byte) error) error {
	p := packers.Get().(*packer)
	defer packers.Put(p)
	p.buffer.Reset()
	p.zip.Reset(&p.buffer)
	if err := errors.Join(write(p.zip, resp), p.zip.Close()); err != nil {
		return err
	}
	return fn(p.buffer.Bytes())
}

// Unpack reads a ".http.gz" file.
func Unpack(packed []byte, rendered bool) (*record.Response, error) {
	zip, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return read(zip, rendered)
}
