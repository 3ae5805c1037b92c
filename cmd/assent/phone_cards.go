package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"assent/client"
	"assent/wire"
)

// listedCard is a card as `phone list` and `phone watch` print it.
type listedCard struct {
	ID   wire.ID   `json:"id"`
	Kind wire.Kind `json:"kind"`
	Bot  string    `json:"bot"`
	Room string    `json:"room"`
	Text string    `json:"text"`
	// Choices are those of an approval or a device, or the labels of a question.
	Choices   []string `json:"choices"`
	ExpiresIn int      `json:"expires_in"`

	Host       string          `json:"host"`
	Source     wire.Source     `json:"source"`
	Subject    wire.Subject    `json:"subject,omitempty"`
	Tool       *wire.Tool      `json:"tool,omitempty"`
	Edits      []wire.FileEdit `json:"edits,omitempty"`
	Facts      []wire.Fact     `json:"facts,omitempty"`
	Machine    string          `json:"machine,omitempty"`
	Problem    string          `json:"problem,omitempty"`
	Name       string          `json:"name,omitempty"`
	Dir        string          `json:"cwd,omitempty"`
	Risk       wire.Risk       `json:"risk,omitempty"`
	Reasons    []string        `json:"reasons,omitempty"`
	Rule       string          `json:"rule,omitempty"`
	Fate       string          `json:"fate,omitempty"`
	OnComputer string          `json:"on_computer,omitempty"`
	Questions  []wire.Question `json:"questions,omitempty"`
	Fields     []wire.Field    `json:"fields,omitempty"`
	Quorum     int             `json:"quorum,omitempty"`
	Approvals  []wire.Voter    `json:"approvals,omitempty"`
}

func listCard(host string, card client.Card) listedCard {
	asked := card.Asked
	listed := listedCard{
		ID: asked.ID, Kind: asked.Kind, Bot: asked.Asker.Name(), Room: asked.Room, Text: cmp.Or(asked.Text, asked.Name), Choices: []string{},
		ExpiresIn: int(max(time.Until(card.Deadline).Round(time.Second), 0).Seconds()), Host: host, Source: asked.Source,
		Name: asked.Name, Dir: asked.Dir, Fate: asked.Fate, OnComputer: asked.OnComputer, Questions: asked.Questions,
		Machine: asked.Machine, Problem: asked.Problem, Fields: asked.Fields, Quorum: card.Quorum, Approvals: card.Approvals, Rule: card.Rule,
	}
	if asked.Source.Scripted() && asked.Bot != "" {
		listed.Bot += " calling itself " + asked.Bot
	}
	if asked.Kind == wire.KindSecret && !strings.Contains(listed.Text, asked.Name) {
		listed.Text = asked.Name + ": " + listed.Text
	}
	if asked.Review != nil {
		listed.Risk, listed.Reasons, listed.Facts = asked.Review.Risk, asked.Review.Reasons, asked.Review.Facts
	}
	if asked.Kind == wire.KindApproval {
		listed.Subject, listed.Tool, listed.Edits = cmp.Or(asked.Subject, wire.SubjectCommand), asked.Tool, asked.Edits
	}
	if asked.Kind == wire.KindApproval || asked.Kind == wire.KindDevice {
		for _, choice := range card.Choices {
			listed.Choices = append(listed.Choices, string(choice))
		}
	} else if len(asked.Questions) > 0 {
		listed.Choices = append(listed.Choices, asked.Questions[0].Choices...)
	}
	return listed
}

// print shows the whole text. A bar before each of its lines keeps it from passing for another card.
func (c listedCard) print() {
	place := strings.TrimSuffix(c.Host+" · "+c.Room, " · ")
	fmt.Println(wire.ProseLine(fmt.Sprintf("%s  %s from %s on %s, %s left", c.ID, c.Kind, c.Bot, place, time.Duration(c.ExpiresIn)*time.Second)))
	texts := []wire.Question{{Text: cmp.Or(c.Text, "(the command is unknown)"), Choices: c.Choices}}
	if len(c.Questions) > 0 {
		texts = c.Questions
	} else if c.Subject == wire.SubjectEdit {
		// The CR of a file with CRLF is ordinary, so it gets a small sign and not the code of a hidden character.
		texts[0].Text = strings.TrimSuffix(strings.ReplaceAll(c.Text, "\r\n", "␍\n"), "\n")
	}
	show := wire.Prose
	if c.Subject == wire.SubjectText {
		note("", c.Name+":")
	} else if c.Kind.Runs() {
		show = wire.Visible
	}
	for _, q := range texts {
		printQuoted(show(q.Text))
		note("Choices: ", strings.Join(q.Choices, ", "))
	}
	for _, field := range c.Fields {
		note("Field: ", strings.TrimSpace(field.Name+" "+field.Prompt))
	}
	c.printTouched()
	note("", c.Problem)
	note("Runs on ", c.Machine)
	note("In ", wire.Visible(c.Dir))
	note("Risk: ", strings.TrimSuffix(string(c.Risk)+". "+strings.Join(c.Reasons, " "), ". "))
	note("", c.Rule)
	note("", c.Fate)
	note("", c.OnComputer)
	if c.Quorum > 0 {
		note("Approvals: ", fmt.Sprintf("%d of %d", len(c.Approvals), c.Quorum))
	}
}

// printTouched shows the files of an edit, and the scripts, files and commits that a command touches.
func (c listedCard) printTouched() {
	for _, edit := range c.Edits {
		note("", edit.String())
		if edit.Shown != nil {
			note("  ", edit.Shown.Note)
		}
	}
	for _, fact := range c.Facts {
		note("", fact.Title+":")
		printQuoted(wire.Visible(strings.TrimSuffix(fact.Text, "\n") + strings.Join(fact.Lines, "\n")))
		if fact.More > 0 {
			note("", fmt.Sprintf("and %d more", fact.More))
		}
	}
}

func printQuoted(text string) { fmt.Println("  │ " + strings.ReplaceAll(text, "\n", "\n  │ ")) }

func note(label, text string) {
	if text != "" {
		fmt.Println("  " + label + wire.ProseLine(text))
	}
}

func phoneListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the requests that are waiting", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withPhone(func(phone *client.Phone) error {
			waiting, err := withTimeout(cmd, phone.List)
			if err != nil && len(waiting) == 0 {
				return err
			}
			cards := []listedCard{}
			for _, w := range waiting {
				cards = append(cards, listCard(w.Device.Pairing().HostName, w.Card))
			}
			if *asJSON {
				return errors.Join(err, printJSON(os.Stdout, cards))
			}
			for _, card := range cards {
				card.print()
			}
			if len(cards) == 0 {
				fmt.Println("Nothing is waiting.")
			}
			return err
		})
	}
	return cmd
}

func phoneWatchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "watch", Short: "Print requests and their outcomes as they come", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var printing sync.Mutex
		phone, err := client.OpenPhone(phoneFile(), func(host string) client.Options {
			return client.Options{Watching: true, OnEvent: func(event client.Event) {
				printing.Lock()
				defer printing.Unlock()
				printEvent(host, event, *asJSON)
			}}
		})
		if err != nil {
			return err
		}
		return errors.Join(phone.Watch(cmd.Context()), phone.Close())
	}
	return cmd
}

// printEvent writes cards and outcomes to standard output, and other news to standard error.
func printEvent(host string, event client.Event, asJSON bool) {
	switch {
	case event.Card != nil && asJSON:
		_ = printJSON(os.Stdout, listCard(host, *event.Card))
	case event.Card != nil:
		listCard(host, *event.Card).print()
	case event.Result != nil && asJSON:
		_ = printJSON(os.Stdout, event.Result)
	case event.Result != nil:
		fmt.Printf("%s  %s\n", event.Result.ID, wire.ProseLine(event.Result.Sentence()))
	case event.Notice != nil && event.Notice.Text != "":
		fmt.Fprintln(os.Stderr, wire.ProseLine(host+": "+event.Notice.Text))
	case event.Online != nil:
		fmt.Fprintln(os.Stderr, wire.Line(host)+either(*event.Online, " is connected", " is out of reach"))
	}
}
