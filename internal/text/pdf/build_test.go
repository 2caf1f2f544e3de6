package pdf

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// engine is shared, since it takes seconds to start.
var engine = NewEngine("")

func TestMain(m *testing.M) {
	code := m.Run()
	engine.Close()
	os.Exit(code)
}

// sample is a PDF to be written. Its pages are A4 and know the fonts /F and /C, the picture /P and the form /X.
type sample struct {
	pages []string
	// catalog and page are more keys for the catalog and for each page.
	catalog, page string
	// objects are numbered from 10.
	objects []string
	picture string
	// forms each draw the next as /X.
	forms []string
}

func stream(keys, data string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", keys, len(data), data)
}

func (s sample) bytes() []byte {
	objects := append([]string{
		"<</Type/Catalog/Pages 2 0 R" + s.catalog + ">>", "",
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
		stream("/Subtype/Image/Width 8/Height 2/ColorSpace/DeviceGray/BitsPerComponent 1/Filter/ASCIIHexDecode", s.picture+">"),
		"<</Type/Font/Subtype/Type1/BaseFont/Courier>>", "null", "null", "null", "null",
	}, s.objects...)
	resources := func(form int) string {
		return fmt.Sprintf("/Resources<</Font<</F 3 0 R/C 5 0 R>>/XObject<</P 4 0 R/X %d 0 R>>>>", form)
	}
	firstForm := len(objects) + 1
	for _, form := range s.forms {
		objects = append(objects, stream("/Subtype/Form/BBox[0 0 595 842]"+resources(len(objects)+2), form))
	}
	var kids []string
	for _, content := range s.pages {
		objects = append(objects, stream("", content),
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents %d 0 R%s%s>>", len(objects)+1, resources(firstForm), s.page))
		kids = append(kids, fmt.Sprint(len(objects), " 0 R"))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", strings.Join(kids, " "), len(kids))
	file, table := []byte("%PDF-1.7\n"), fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%s"+"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, len(file))
}

func pages(contents ...string) sample { return sample{pages: contents} }

// at draws lines of 11 points downward from a place.
func at(x, y int, lines ...string) string {
	var content strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&content, "BT /F 11 Tf %d %d Td (%s) Tj ET\n", x, y-14*i, line)
	}
	return content.String()
}

// wrap breaks text into lines of at most so many characters.
func wrap(text string, width int) []string {
	var all []string
	for word := range strings.FieldsSeq(text) {
		if last := len(all) - 1; last >= 0 && len(all[last])+1+len(word) <= width {
			all[last] += " " + word
		} else {
			all = append(all, word)
		}
	}
	return all
}

func read(t testing.TB, s sample) Document {
	t.Helper()
	return readBytes(t, s.bytes())
}

func readBytes(t testing.TB, body []byte) Document {
	t.Helper()
	doc, failure := engine.Read(t.Context(), body)
	if failure != nil {
		t.Fatal(failure.Message())
	}
	return doc
}
