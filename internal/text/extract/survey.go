package extract

import "golang.org/x/net/html/atom"

// survey knows where a page has its own content.
type survey struct {
	*page
	root int32
	// The boxes from first up to end are the page's own content. They are all of root where nothing stands out.
	first, end int32
	// document is the box that holds nearly all of a long text, or 0.
	document int32
	// lastProse is the last block of prose that is not left out.
	lastProse int32
}

// findContent takes the main element, or the long text together with its title.
func (s *survey) findContent() {
	s.weigh()
	s.first, s.end = s.root, s.boxes[s.root].end
	s.document = s.findDocument()
	content := s.findMain()
	if content == 0 {
		content = s.document
	}
	if content == 0 {
		return
	}
	s.first, s.end = content, s.boxes[content].end
	if s.boxes[content].names&nameMain != 0 {
		return
	}
	title := s.titleOf(content)
	if title == 0 {
		return
	}
	// What shares a close parent with both title and text is part of the same piece.
	common, levels := title, 0
	for ; !s.contains(common, content); common = s.boxes[common].parent {
		levels++
	}
	if s.first = min(s.first, title); levels <= 2 || s.boxes[common].node.DataAtom == atom.Article {
		s.first, s.end = common, s.boxes[common].end
	}
}

// weigh sets each box's weight to its prose outside what is marked.
func (s *survey) weigh() {
	inside := s.boxes[s.root:s.boxes[s.root].end]
	for i := range inside {
		inside[i].weight = inside[i].prose
	}
	for i := len(inside) - 1; i > 0; i-- {
		b := &inside[i]
		if b.why != kept {
			b.weight = 0
		}
		s.boxes[b.parent].weight -= b.prose - b.weight
	}
	for i := s.root; i < s.boxes[s.root].end; i++ {
		if b := &s.boxes[i]; b.weight == 0 {
			i = b.end - 1
		} else if b.run >= proseChars {
			s.lastProse = i
		}
	}
}

func (s *survey) findDocument() int32 {
	total := s.boxes[s.root].weight
	if total < longText {
		return 0
	}
	document := s.root
	for descend := true; descend; {
		descend = false
		for child := range s.children(document) {
			if b := &s.boxes[child]; b.weight > total/5*4 && !s.isParagraph(child) && !isList(b.node) && !s.isOneOfSeries(child) {
				document, descend = child, true
				break
			}
		}
	}
	return document
}

// isOneOfSeries reports whether box i has a sibling with the same look and a heading, as a text's sections do.
func (s *survey) isOneOfSeries(i int32) bool {
	n := s.boxes[i].node
	for sibling := range s.children(s.boxes[i].parent) {
		b := &s.boxes[sibling]
		if sibling != i && b.node.DataAtom == n.DataAtom && b.holds&hasHeading != 0 && b.why == kept &&
			attribute(b.node, "class") == attribute(n, "class") && (n.DataAtom == atom.Section || b.weight > 0) {
			return true
		}
	}
	return false
}

// findMain returns the one main element if it holds most of the prose, or 0.
func (s *survey) findMain() (main int32) {
	for i := s.root + 1; i < s.boxes[s.root].end; i++ {
		if b := &s.boxes[i]; b.names&nameMain != 0 && b.chars > 0 {
			if main != 0 {
				return 0
			}
			main, i = i, b.end-1
		}
	}
	if main == 0 || 2*s.boxes[main].weight < s.boxes[s.root].weight {
		return 0
	}
	return main
}

// titleOf returns the first h1 in the content, or else the last one before it, or 0.
func (s *survey) titleOf(content int32) (title int32) {
	for i := s.root; i < s.boxes[content].end && title < content; i++ {
		if b := &s.boxes[i]; i > s.root && b.why != kept || b.holds&hasTitle == 0 {
			i = b.end - 1
		} else if b.node.DataAtom == atom.H1 {
			title = i
		}
	}
	return title
}

// around returns the smallest box that holds all of the content.
func (s *survey) around() int32 {
	around := s.first
	for s.boxes[around].end < s.end {
		around = s.boxes[around].parent
	}
	return around
}

func (s *survey) isOutside(i int32) bool { return s.boxes[i].end <= s.first || i >= s.end }

// isBeside reports whether box i is neither in nor around the long text.
func (s *survey) isBeside(i int32) bool {
	return s.document != 0 && !s.contains(i, s.document) && !s.contains(s.document, i)
}
