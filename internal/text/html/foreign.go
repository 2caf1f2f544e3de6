package html

// foreign writes the elements of MathML and SVG whose layout has a meaning, and reports whether b is one.
func (w *writer) foreign(b *Box) bool {
	var parts []*Box
	for child := range b.Children() {
		if !child.IsText() && child.Place == InText && b.Node.Namespace == "math" {
			parts = append(parts, child)
		}
	}
	shift := func(mark byte, part *Box) { w.out.Shift(mark, func() { w.term(part) }) }
	switch name := b.Node.Data; {
	case (name == "msup" || name == "mover") && len(parts) == 2:
		w.term(parts[0])
		shift('^', parts[1])
	case (name == "msub" || name == "munder") && len(parts) == 2:
		w.term(parts[0])
		shift('_', parts[1])
	case (name == "msubsup" || name == "munderover") && len(parts) == 3:
		w.term(parts[0])
		shift('_', parts[1])
		shift('^', parts[2])
	case name == "mfrac" && len(parts) == 2:
		w.out.Space() // or 1½ would read as 11/2
		w.term(parts[0])
		w.out.Text("/")
		w.term(parts[1])
		w.out.Space()
	case name == "mroot" && len(parts) == 2:
		w.out.Space()
		shift('^', parts[1])
		w.out.Text("√(")
		w.box(parts[0])
		w.out.Text(")")
	case name == "msqrt":
		w.out.Text("√(")
		w.inside(b)
		w.out.Text(")")
	case name == "mtd", name == "mtr", name == "tspan" && (b.Has("x") || b.Has("y") || b.Has("dy")):
		w.out.Space()
		w.inside(b)
	default:
		return false
	}
	return true
}

// term writes a part of a formula, in brackets if it has several parts itself.
func (w *writer) term(b *Box) {
	pieces := 0
	compound := b.First(func(inner *Box) bool {
		if inner.IsText() && inner.Chars > 0 {
			pieces++
		}
		return pieces > 1
	}) != nil
	if compound {
		w.out.Text("(")
		defer w.out.Text(")")
	}
	w.box(b)
}
