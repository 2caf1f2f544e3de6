package extract

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
)

const furnished = `<title>Acme</title><nav>Home</nav><p>Intro</p><main><p>Top</p><p>Start</p><nav>Jump</nav><p class=ad hidden>Ad</p>` +
	`<p hidden>Seen 5</p><p>End</p></main><footer><p>About</p><p>Seen 7</p></footer>`

func TestWhatTheRulesLeaveOutIsInNeitherTextNorMargin(t *testing.T) {
	for name, c := range map[string]struct {
		rules        record.Rules
		text, margin string
	}{
		"no rules":    {record.Rules{}, "Top Start Ad Seen 5 End", "[title] Acme Home Intro Jump [hidden] Ad [hidden] Seen 5 About Seen 7"},
		"select":      {record.Rules{Select: []string{"main"}}, "Top Start Ad Seen 5 End", "Jump [hidden] Ad [hidden] Seen 5"},
		"exclude":     {record.Rules{Exclude: []string{"title, .ad, nav, footer p"}}, "Top Start Seen 5 End", "Intro [hidden] Seen 5"},
		"range":       {record.Rules{From: "Start", Until: "Seen"}, "Start Ad", "Jump [hidden] Ad"},
		"wider range": {record.Rules{From: "Intro", Until: "Start"}, "Intro Top", ""},
		"ignore":      {record.Rules{Ignore: []string{`^Seen \d$`, `^\[title]`}}, "Top Start Ad End", "Home Intro Jump [hidden] Ad About"},
		"keep_chrome": {record.Rules{KeepChrome: true}, "Home Intro Top Start Jump Ad Seen 5 End About Seen 7", "[title] Acme [hidden] Ad [hidden] Seen 5"},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustRead(t, reply(typeHTML, furnished), Options{Rules: c.rules, MinChars: 1})
			wantText(t, strings.Join(strings.Fields(got.Text), " "), c.text)
			wantText(t, strings.Join(strings.Fields(got.Margin), " "), c.margin)
		})
	}
}

func TestWhatIsLeftOutIsExplained(t *testing.T) {
	got := mustRead(t, reply(typeHTML, furnished), Options{Explain: true, Rules: record.Rules{
		Select: []string{"main"}, Exclude: []string{".ad"}, From: "start", Until: "end", Ignore: []string{`^Seen \d+$`},
	}})
	wantText(t, got.Text, "Start\n")
	want := []Omission{
		{"exclude", []string{"Ad"}},
		{"outside select", []string{"Home", "Intro", "About", "Seen 7"}},
		{"before from", []string{"Top"}},
		{"after until", []string{"End"}},
		{"ignore", []string{"Seen 5"}},
	}
	if !reflect.DeepEqual(got.LeftOut, want) {
		t.Errorf("got %q", got.LeftOut)
	}
}

func TestAnAnchorMayStandBesideTheDocumentButInNoLink(t *testing.T) {
	page := reply(typeHTML, "<div>Tariff Blue <a href=/red>Tariff Red</a></div><main>"+filler+"</main>")
	mustRead(t, page, Options{Anchor: "Tariff Blue"})
	mustFail(t, page, Options{Anchor: "Tariff Red"}, record.ReasonAnchorMissing)
}

func TestAPageMayHaveAllItsTextInAFrame(t *testing.T) {
	page := reply(typeHTML, "<script src=a.js></script><nav><iframe src=/menu></iframe></nav><iframe src=/terms></iframe>")
	got := mustRead(t, page, Options{ReadFrame: func(string) (*Result, *record.Failure) {
		return &Result{Text: clause + "\n", Margin: "Inner\n", Frames: []Frame{{URL: "https://other.example/"}}}, nil
	}})
	wantText(t, got.Text, clause+"\n")
	wantText(t, got.Margin, "<https://partner.example/menu>\nInner\n")
	if want := []Frame{{"https://partner.example/terms", true}, {"https://other.example/", false}}; !slices.Equal(got.Frames, want) {
		t.Errorf("got %v", got.Frames)
	}
	mustFail(t, page, Options{}, record.ReasonScriptShell)
}

func TestPicturesAloneMakeNoPage(t *testing.T) {
	shell := "<p>Loading</p>" + strings.Repeat(`<img alt="The logo of Acme, the company">`, 10) + "<script></script>"
	mustFail(t, reply(typeHTML, shell), Options{}, record.ReasonScriptShell)
}
