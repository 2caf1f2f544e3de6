package record

import "net/http"

// Reply is what a server answered, whatever its status.
type Reply struct {
	URL      string // after redirects
	Status   int
	Header   http.Header // without cookies
	Body     []byte      // with any Content-Encoding undone
	Rendered bool        // Body is the UTF-8 document that a browser held after the page's scripts ran
}
