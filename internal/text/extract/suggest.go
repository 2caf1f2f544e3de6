package extract

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/diff"
)

const (
	// maxIgnoreRules is how many moving lines a page can have before it is taken to have really changed.
	maxIgnoreRules = 10
	// maxMovingWords is the length past which a line is a clause, whatever moved in it.
	maxMovingWords = 12
)

// Suggestion holds the keys of a new source. Those that the options already had are repeated in it.
type Suggestion struct {
	Anchor         string
	Select, Ignore []string
	// Result is the second reply read under these keys, with LeftOut filled.
	Result Result
}

// Suggest proposes the keys of a new source from two replies that came moments apart. It proposes nothing that
// would hide a price or a clause: a select only if the rest of the page is scraps, and ignore rules only for short
// lines that moved between the replies.
func (r *Reader) Suggest(ctx context.Context, first, second *record.Response, opts Options) (Suggestion, *record.Failure) {
	opts.Explain = true
	before, failure := r.read(ctx, first, opts)
	defer before.page.release()
	if failure != nil {
		return Suggestion{Result: before.Result}, failure
	}
	after, failure := r.read(ctx, second, opts)
	defer after.page.release()
	if failure != nil {
		return Suggestion{Result: after.Result}, failure
	}

	if before.page != nil && after.page != nil && len(opts.Rules.Select) == 0 && !opts.Rules.KeepChrome && opts.Rules.Crawl == nil {
		if selector := after.page.helpfulSelector(); selector != "" && selector == before.page.helpfulSelector() {
			narrow := opts
			narrow.Rules.Select = []string{selector}
			one, failedOne := r.Read(ctx, first, narrow)
			two, failedTwo := r.Read(ctx, second, narrow)
			if failedOne == nil && failedTwo == nil && losesOnlyScraps(after.Text, two.Text) {
				opts, before.Text, after.Text = narrow, one.Text, two.Text
			}
		}
	}
	opts.Rules.Ignore = append(slices.Clone(opts.Rules.Ignore), ignoreRules(before.Text, after.Text)...)
	if opts.Anchor == "" {
		opts.Anchor = after.bestAnchor(before.Text)
	}
	result, failure := r.Read(ctx, second, opts)
	return Suggestion{
		Anchor: opts.Anchor,
		Select: opts.Rules.Select,
		Ignore: opts.Rules.Ignore,
		Result: result,
	}, failure
}

// onlyIn returns the lines of one text that the other has fewer of, in their order.
func onlyIn(text, other string) []string {
	counts := map[string]int{}
	for _, line := range splitLines(other) {
		counts[line]++
	}
	return slices.DeleteFunc(splitLines(text), func(line string) bool {
		counts[line]--
		return counts[line] >= 0
	})
}

// ignoreRules returns an expression for each line that moved between two readings and cannot be part of the terms.
func ignoreRules(before, after string) []string {
	gone, come := onlyIn(before, after), onlyIn(after, before)
	if len(gone) > maxIgnoreRules || len(come) > maxIgnoreRules {
		return nil
	}
	steady := onlyIn(after, joinLines(come))
	var patterns []string
	for _, old := range gone {
		for _, fresh := range come {
			if mayBeTerms(old) || mayBeTerms(fresh) {
				continue
			}
			pattern, ok := diff.IgnoreRule(old, fresh)
			if !ok || slices.Contains(patterns, pattern) {
				continue
			}
			// A rule that also catches a line that stood still would hide that line's changes.
			if rule, err := regexp.Compile(pattern); err == nil && len(steady) > 0 && !slices.ContainsFunc(steady, rule.MatchString) {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}

// mayBeTerms reports whether a line looks like a price, a row of a table, a value on its own, or a clause.
func mayBeTerms(line string) bool {
	words := strings.Fields(line)
	isSentence := len(words) >= maxMovingWords/2 && strings.ContainsAny(line[len(line)-1:], ".;")
	isNumber := strings.Trim(line, `0123456789.,-" `) == ""
	lower := strings.ToLower(line)
	return len(words) > maxMovingWords || isSentence || isNumber || strings.Contains(line, " | ") || holdsPrice(withoutDurations(line)) ||
		containsAny(lower, []string{"price", "preis", "prix", "precio", "amount", "cost"}) || containsAny(plainWords(line), []string{" fee ", " fees ", " rate "})
}

// withoutDurations drops timings such as "0.42 s", which are written like prices.
func withoutDurations(line string) string {
	words := strings.Fields(line)
	for i := 1; i < len(words); i++ {
		switch strings.TrimRight(words[i], ".,)") {
		case "s", "ms", "sec", "seconds":
			words[i-1] = ""
		}
	}
	return strings.Join(words, " ")
}
