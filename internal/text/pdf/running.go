package pdf

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// edgeZone is the part of a page's height, at its top and at its foot, in which a line may be a running one.
	edgeZone = 0.13
	// runningGap is the least distance from a running line to the page's body, in parts of the font's size.
	runningGap = 1.9
)

const pageWords = `pg|pag|page|pagina|página|seite|side|sida|sivu|strona|strana|blz|стр|страница`

var (
	namesPage = regexp.MustCompile(`(?i)(^|\PL)(` + pageWords + `)[.: ]*#`)
	digits    = regexp.MustCompile(`\d+`)
	// pageLabel matches "3", "- 3 -", "Page 3 of 9" and their like, once the page's number is "#".
	pageLabel = regexp.MustCompile(`(?i)^[-–—(\[ ]*((p|s|` + pageWords + `)[.: ]*)?#(\D{1,6}#)?[-–—)\] ]*$`)
	pageCount = regexp.MustCompile(`#(\D{1,6})(\d+)`)
)

// edgeLine is a line near the top or the foot of a page.
type edgeLine struct {
	page   int
	pieces []*piece
}

// takeRunning takes the lines that recur at the top, or the foot, off their pages, and returns each once. Left in,
// they would cut paragraphs apart, and at other places whenever the pages break anew. Page numbers go altogether.
func takeRunning(pages []*page, atFoot bool) [][]*piece {
	edges := make([][]edgeLine, len(pages))
	recurs, offsets := map[string]int{}, map[int]int{}
	// A heading may start several pages by chance, but a running line is on the next page, or the one after.
	lastPage, isNear := map[string]int{}, map[string]bool{}
	for i, p := range pages {
		for _, line := range p.edgeLines(atFoot) {
			edges[i] = append(edges[i], edgeLine{i + 1, line})
			for _, form := range (edgeLine{i + 1, line}).forms(len(pages)) {
				if last := lastPage[form.key]; last != i+1 {
					isNear[form.key] = isNear[form.key] || last > 0 && i+1-last <= 2
					lastPage[form.key] = i + 1
					recurs[form.key]++
					if form.numbered {
						offsets[form.offset]++
					}
				}
			}
		}
	}
	usual := 0
	for _, offset := range slices.Sorted(maps.Keys(offsets)) {
		if offsets[offset] >= 3 && offsets[offset] > offsets[usual] {
			usual = offset
		}
	}
	var running [][]*piece
	kept := map[string]bool{}
	for i, p := range pages {
		taken := map[*piece]bool{}
		var fresh [][]*piece
		for _, line := range edges[i] {
			best := form{offset: usual}
			for _, f := range line.forms(len(pages)) {
				count := recurs[f.key]
				// A line that names its page is a running one even where there is no other page.
				isNamed := f.numbered && f.offset == usual && namesPage.MatchString(f.key)
				if isRunning := isNamed || isNear[f.key] && (count >= 3 || f.offset == usual && f.numbered || !f.numbered && len(pages) <= 4); isRunning && count > recurs[best.key] {
					best = f
				}
			}
			if best.key == "" && (len(line.pieces) > 2 || len(line.pieces) == 2 && len(edges[i]) > 1) {
				break // a number among other cells is no page number
			}
			var rest []*piece
			for _, part := range line.pieces {
				isLabel := pageLabel.MatchString(withPageNumber(part.text(), line.page+best.offset, len(pages)))
				if taken[part] = isLabel || best.key != ""; !isLabel {
					rest = append(rest, part)
				}
			}
			if len(rest) > 0 && best.key == "" {
				break
			}
			if len(rest) > 0 && !kept[best.key] {
				kept[best.key] = true
				for _, part := range rest {
					for j := range part.spans {
						if best.numbered {
							part.spans[j].text = withPageNumber(part.spans[j].text, line.page+best.offset, len(pages))
						}
					}
				}
				fresh = append(fresh, rest)
			}
		}
		if atFoot {
			slices.Reverse(fresh)
		}
		running = append(running, fresh...)
		p.pieces = slices.DeleteFunc(p.pieces, func(part *piece) bool { return taken[part] })
	}
	return running
}

// edgeLines returns the lines that stand apart at one end of a page, the outermost first.
func (p *page) edgeLines(atFoot bool) [][]*piece {
	all := linesOf(p.pieces)
	depth := func(line []*piece) float64 { return line[0].bottom - p.frame.top }
	if atFoot {
		slices.Reverse(all)
		depth = func(line []*piece) float64 { return p.frame.bottom - line[0].bottom }
	}
	apart := 0
	for i, line := range all {
		if depth(line) > edgeZone*p.frame.height() || len(line) > 1 && isWalled(line[0].box, line[1].box, p.rules) {
			break
		}
		if i+1 == len(all) || depth(all[i+1])-depth(line) > runningGap*line[0].size {
			apart = i + 1
		}
	}
	return all[:apart]
}

// form is one way in which a line may be the same on other pages: as it is, or but for a number that counts the pages.
type form struct {
	key      string
	numbered bool
	// offset is that number less the page's place in the file.
	offset int
}

func (l edgeLine) forms(pages int) []form {
	var parts []string
	for _, p := range l.pieces {
		parts = append(parts, p.text())
	}
	text := strings.Join(parts, " ")
	forms := []form{{key: text}}
	const most = 20
	for _, at := range digits.FindAllStringIndex(text, most) {
		// A cover and a table of contents often come before page 1.
		if number, err := strconv.Atoi(text[at[0]:at[1]]); err == nil && number <= l.page && l.page-number < pages {
			forms = append(forms, form{fmt.Sprintf("%s#%d#%s", text[:at[0]], number-l.page, text[at[1]:]), true, number - l.page})
		}
	}
	return forms
}

// withPageNumber writes "#" for the last number in text that is the page's, and for a count of pages after it.
func withPageNumber(text string, number, pages int) string {
	all := digits.FindAllStringIndex(text, -1)
	for i, at := range slices.Backward(all) {
		isCount := i > 0 && number == pages && text[all[i-1][0]:all[i-1][1]] == text[at[0]:at[1]]
		if text[at[0]:at[1]] == strconv.Itoa(number) && !isCount {
			text = text[:at[0]] + "#" + text[at[1]:]
			if count := pageCount.FindStringSubmatch(text); count != nil && count[2] == strconv.Itoa(pages) {
				text = strings.Replace(text, count[0], "#"+count[1]+"#", 1)
			}
			break
		}
	}
	return text
}
