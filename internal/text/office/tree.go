package office

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

const (
	// maxNodes bounds the elements that are in memory at once.
	maxNodes = 1_500_000
	maxDepth = 256
)

// node is an element of a part. Names are without their prefixes, which differ between programs and editions.
type node struct {
	name     string
	attrs    []xml.Attr
	children []*node
	text     string
}

// none stands for an element that is not there, so that lookups can be chained.
var none = &node{}

func (n *node) child(name string) *node {
	for _, child := range n.children {
		if child.name == name {
			return child
		}
	}
	return none
}

func (n *node) attr(name string) string {
	for _, a := range n.attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (n *node) number(name string, otherwise int) int {
	if number, err := strconv.Atoi(n.attr(name)); err == nil {
		return number
	}
	return otherwise
}

func (n *node) flag(name string) bool { return n.attr(name) == "1" || n.attr(name) == "true" }

// isOn reads an element that is a switch, and is on unless it says otherwise.
func (n *node) isOn() bool {
	value := n.attr("val")
	return n != none && value != "0" && value != "false" && value != "off"
}

// each calls visit for the outermost elements of a name inside n.
func (n *node) each(name string, visit func(*node)) {
	for _, child := range n.children {
		if child.name == name {
			visit(child)
		} else if child.name != "Fallback" { // the same once more, for older programs
			child.each(name, visit)
		}
	}
}

// words returns the plain text inside n.
func (n *node) words() string {
	var text strings.Builder
	n.each("t", func(t *node) { text.WriteString(t.text) })
	return text.String()
}

// tree returns the root of a part, or none.
func (c *container) tree(name string) *node { return c.stream(name, "", nil) }

// stream is tree, but it gives the elements of one name to visit and keeps none of them. A sheet may have millions.
func (c *container) stream(name, element string, visit func(*node)) *node {
	part := c.open(name)
	if part == nil {
		return none
	}
	defer part.Close()
	decoder := xml.NewDecoder(bufio.NewReaderSize(part, 64<<10))
	decoder.CharsetReader = charset.NewReaderLabel
	open, nodesBefore := []*node{{}}, 0
	for c.err == nil {
		token, err := decoder.RawToken()
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			n := &node{name: token.Name.Local, attrs: token.Attr}
			if open = append(open, n); n.name == element {
				nodesBefore = c.nodes
			} else {
				parent.children = append(parent.children, n)
			}
			if c.nodes++; c.nodes > maxNodes || len(open) > maxDepth {
				c.fail(limitError(fmt.Sprintf("The file has more than %d elements, or more than %d of them nested.", maxNodes, maxDepth)))
			}
		case xml.CharData:
			if len(parent.children) == 0 && len(parent.text) < 1<<20 {
				parent.text += string(token)
			}
		case xml.EndElement:
			if len(open) == 2 {
				return parent
			}
			if open = open[:max(1, len(open)-1)]; parent.name == element && visit != nil {
				visit(parent)
				c.nodes = nodesBefore
				c.fail(c.ctx.Err())
			}
		}
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			c.fail(fmt.Errorf("%s: %w", name, err))
		}
	}
	return none
}
