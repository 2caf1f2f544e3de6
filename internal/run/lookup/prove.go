package lookup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/archive/ledger"
	"fineprint.example/fineprint/internal/forge/timestamp"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/view/site"
)

// FrontPage is the file to open in the folder of a proof or a report.
const FrontPage = "index.html"

// proof is a folder in the making. It holds nothing of any other source.
type proof struct {
	site.Proof
	contents []proofFile
	body     string // the file of the unpacked response, if there is one
	bodySize int
}

type proofFile struct {
	path string
	data []byte
}

// add puts a file in the folder. One with nothing said about it is not listed on the page.
func (p *proof) add(path, about string, data []byte) {
	p.contents = append(p.contents, proofFile{path, data})
	if about != "" {
		p.Files = append(p.Files, site.ProofFile{Path: path, About: about})
	}
}

// addText returns the file whose SHA-256 is the text's version.
func (p *proof) addText(name, about string, text record.Text) string {
	if !text.IsSite() {
		p.add(name+".txt", about+" Its SHA-256 is the version.", []byte(text[0].Text))
		return name + ".txt"
	}
	for _, page := range text {
		p.add(name+"/"+page.Path, "", []byte(page.Text))
	}
	p.add(name+".sha256", about+" This lists its pages, which are in the folder "+name+". Its SHA-256 is the version.", []byte(text.Listing()))
	return name + ".sha256"
}

// Prove writes what the archive can show of a source at a time into a new or empty folder.
func (a *Lookup) Prove(ctx context.Context, id string, at time.Time, dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	s, err := a.State(id)
	if err != nil {
		return err
	}
	history, err := a.History(ctx)
	if err != nil {
		return err
	}
	events, errEvents := a.Events(ctx, s.ID)
	reads, errReads := history.Reads(s.ID)
	if err := errors.Join(errEvents, errReads); err != nil {
		return err
	}

	p := &proof{Proof: site.Proof{ID: s.ID, Name: s.Name, URL: s.URL, At: at, Made: a.Env.Now(), Ledger: a.View.Ledger()}}
	p.Observed, p.Accepted = standing(events, at)
	p.surround(atOneAddress(readsOf(reads, events), events, p.Observed, at))
	if p.Observed == nil && p.Accepted == nil {
		return fmt.Errorf("no text of %s had been observed or accepted by then; fineprint log shows when it was first read", s.ID)
	}
	if p.Accepted != nil {
		if p.AcceptedText, err = a.Text(ctx, p.Accepted.Text); err != nil {
			return err
		}
		p.addText("accepted", "The text that was accepted at that time.", p.AcceptedText)
	}
	if p.Observed != nil {
		p.URL, p.Events = p.Observed.URL, fateOf(p.Observed, events)
		if p.ObservedText, err = a.Text(ctx, p.Observed.Text); err != nil {
			return err
		}
		textFile := p.addText("observed", "The text that the page showed.", p.ObservedText)
		if err := errors.Join(a.proveResponse(ctx, p, s), a.proveRecord(p, history, textFile)); err != nil {
			return err
		}
	}
	return p.write(dir)
}

// atOneAddress leaves out the later reads once the source has another url: they say nothing of the page in question.
func atOneAddress(reads []site.Read, events []record.Event, seen *record.Sighting, at time.Time) []site.Read {
	moved := slices.IndexFunc(events, func(e record.Event) bool {
		return seen != nil && e.Type == record.EventObserved && e.At.After(at) && e.Sighting.URL != seen.URL
	})
	return slices.DeleteFunc(reads, func(read site.Read) bool { return moved >= 0 && !read.At.Before(events[moved].At) })
}

// surround finds the good reads on each side of the time in question, and the failed ones between them.
func (p *proof) surround(reads []site.Read) {
	for _, read := range reads {
		switch {
		case read.Version == "":
			p.Failed = append(p.Failed, read)
		case read.At.After(p.At):
			p.After = &read
			return
		default:
			p.Before, p.Failed = &read, nil
		}
	}
}

// fateOf returns what became of a version.
func fateOf(seen *record.Sighting, events []record.Event) []record.Event {
	told := []record.EventType{
		record.EventProposed, record.EventSuperseded, record.EventWithdrawn, record.EventAccepted, record.EventRejected, record.EventReopened,
	}
	return slices.DeleteFunc(slices.Clone(events), func(e record.Event) bool {
		return e.Version != seen.Version || !slices.Contains(told, e.Type)
	})
}

func (a *Lookup) proveResponse(ctx context.Context, p *proof, s *record.State) error {
	stored, err := a.Evidence(ctx, s, p.Observed.Evidence)
	if errors.Is(err, evidence.ErrNotKept) {
		p.EvidenceNote = "The server's response is no longer kept: it was pruned under the archive's retention settings. The text is kept for good."
		return nil
	}
	if err != nil {
		return err
	}
	entry, _ := s.KeptEvidence(p.Observed.Evidence)
	return stored.Each(entry, func(path string, data []byte) error {
		about := ""
		switch path {
		case record.ScreenshotFile:
			about, p.Picture = "A picture of the page, taken just after this text was first seen.", "evidence/"+path
		case evidence.SumsFile:
			about = "The SHA-256 of each stored response and picture."
		case evidence.ResponsePath("", false):
			about = "The server's response when this text was first seen, with its headers, as it is stored."
			resp, err := evidence.Unpack(data, false)
			if err != nil {
				return err
			}
			p.body, p.bodySize = "response.txt", len(resp.Body) // so that opening it runs nothing
			if bytes.HasPrefix(resp.Body, []byte("%PDF-")) {
				p.body = "response.pdf"
			}
			p.add(p.body, "The body of the server's stored response, unpacked.", resp.Body)
		}
		p.add("evidence/"+path, about, data)
		return nil
	})
}

// proveRecord adds the ledger's record of the read before, the chain from it to its entry's seal, and that seal's token.
func (a *Lookup) proveRecord(p *proof, history ledger.History, textFile string) error {
	if p.Before == nil {
		return nil
	}
	for rest := history[len(history.Until(p.Before.At.Add(-time.Second))):]; len(rest) > 0; rest = rest[1:] {
		state, line, index, err := rest[0].Record(p.ID)
		if err != nil {
			return err
		}
		if state == nil || state.Read.At.Before(p.Before.At) || !state.Observed.Same(p.Observed) {
			continue
		}
		p.add("ledger/record.json", "The ledger's record of this source after the read before. It names the version.", line)
		p.add("ledger/index.txt", "The SHA-256 of each source's record at that moment.", index)
		p.add("ledger/seal.json", "The seal of that ledger entry. It names the SHA-256 of the index.", rest[0].SealBytes)
		token, _, err := rest.Token()
		if token == nil {
			return err
		}
		return a.proveToken(p, token, rest[0].SealBytes, textFile)
	}
	return nil
}

func (a *Lookup) proveToken(p *proof, token, seal []byte, textFile string) error {
	roots, pem, err := a.stampRoots()
	if err != nil {
		return err
	}
	at, err := timestamp.Verify(token, seal, roots)
	if err != nil {
		return fmt.Errorf("the time-stamp token does not hold: %w; see fineprint verify", err)
	}
	p.add("ledger/seal.tsr", "A time-stamp authority's RFC 3161 token for the seal.", token)
	trust := "-CApath /etc/ssl/certs"
	if pem != nil {
		trust = "-CAfile ledger/authority.pem"
		p.add("ledger/authority.pem", "The authority's root certificate. Compare it with the one that the authority publishes.", pem)
	}
	// Each hash is looked for in its own field: the record also names other versions and other evidence.
	names := func(field, file, in string) string {
		return fmt.Sprintf(`grep -c '%s"'"$(sha256sum < %s | cut -c1-64)"'"' %s`, field, file, in)
	}
	p.Stamp = &site.Stamp{At: at, Steps: []site.Step{
		{Says: "The authority signed the seal.", Command: fmt.Sprintf("openssl ts -verify -data ledger/seal.json -in ledger/seal.tsr %s -attime %d", trust, at.Unix())},
		{Says: "The seal names the index.", Command: names(`"index": `, "ledger/index.txt", "ledger/seal.json")},
		{Says: "The index names the record.", Command: `grep -cx "$(sha256sum < ledger/record.json | cut -c1-64)" ledger/index.txt`},
		{Says: "The record names the observed text.", Command: names(`"observed":{"version":`, textFile, "ledger/record.json")},
	}}
	step := func(says, command string) {
		p.Stamp.Steps = append(p.Stamp.Steps, site.Step{Says: says, Command: command})
	}
	if p.ObservedText.IsSite() {
		step("The pages are those that the observed text lists.", "(cd observed && sha256sum -c ../"+textFile+")")
	}
	if p.EvidenceNote == "" {
		entry := fmt.Sprintf(`"commit":"%s"[^}]*"sums":`, p.Observed.Evidence)
		step("The record names the list of what was stored.", names(entry, "evidence/"+evidence.SumsFile, "ledger/record.json"))
		step("What was stored agrees with that list.", "(cd evidence && sha256sum -c "+evidence.SumsFile+")")
	}
	if p.body != "" {
		step("The unpacked response is the stored one, less its headers.",
			fmt.Sprintf("gzip -dc evidence/%s | tail -c %d | cmp - %s", evidence.ResponsePath("", false), p.bodySize, p.body))
	}
	return nil
}

func (p *proof) write(dir string) error {
	page, err := site.ProofPage(p.Proof)
	if err != nil {
		return err
	}
	p.add(FrontPage, "", page)
	slices.SortFunc(p.contents, func(x, y proofFile) int { return strings.Compare(x.path, y.path) })
	var sums []byte
	for _, file := range p.contents {
		sums = fmt.Appendf(sums, "%s  %s\n", record.Sum(file.data), file.path)
		if err := session.WriteBelow(dir, file.path, file.data); err != nil {
			return err
		}
	}
	return session.WriteBelow(dir, evidence.SumsFile, sums)
}
