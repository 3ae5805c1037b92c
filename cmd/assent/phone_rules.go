package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assent/client"
	"assent/wire"
)

// shortRuleID is how much of a rule's id is shown, and enough to name it.
const shortRuleID = 8

// listedRule is a rule or a grant in `phone rules`. A grant is a rule that allows one exact command until a time.
type listedRule struct {
	wire.Rule
	Grant bool      `json:"grant,omitempty"`
	Until time.Time `json:"until,omitzero"`
}

func listRules(settings *wire.Settings) []listedRule {
	rules := []listedRule{}
	for _, rule := range settings.Rules.List {
		rule.Parts = nil
		rules = append(rules, listedRule{Rule: rule})
	}
	for _, g := range settings.Grants {
		rule := wire.Rule{ID: g.ID, Action: wire.ActionAllow, Target: wire.TargetCommand, Pattern: g.Text, Bot: g.Bot, Dir: g.Dir, By: g.By}
		rules = append(rules, listedRule{Rule: rule, Grant: true, Until: g.Until})
	}
	return rules
}

func (r listedRule) row() []string {
	text := r.String()
	if r.Grant {
		text += ", exactly so, until " + r.Until.Local().Format("Mon 15:04")
	}
	return []string{r.ID.String()[:shortRuleID], text, r.By.Name}
}

// ownersSettings returns the settings of the only host, of which this terminal must be an owner.
func ownersSettings(ctx context.Context, device *client.Device) (*wire.Settings, error) {
	settings, err := device.Settings(ctx)
	if err == nil && !slices.ContainsFunc(settings.Devices, func(d wire.Device) bool { return d.ID == device.ID() && d.Role == wire.Owner }) {
		err = wire.Errorf(wire.CodeNotAllowed, "only an owner may see or change the rules")
	}
	return settings, err
}

func phoneRulesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rules", Short: "As an owner, list the rules and the grants", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings, err := withOnlyHost(cmd, ownersSettings)
		if err != nil {
			return err
		}
		rules := listRules(settings)
		if *asJSON {
			return printJSON(os.Stdout, rules)
		} else if len(rules) == 0 {
			fmt.Println("There are no rules. Add one with `assent phone rule add ask|allow|deny PATTERN`.")
			return nil
		}
		rows := [][]string{{"ID", "RULE", "MADE ON"}}
		for _, rule := range rules {
			rows = append(rows, rule.row())
		}
		return printTable(os.Stdout, rows)
	}
	return cmd
}

func phoneRuleCommand() *cobra.Command {
	cmd := group("rule", "As an owner, add or remove a rule")
	cmd.AddCommand(ruleAddCommand(), ruleRemoveCommand())
	return cmd
}

func ruleAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add ask|allow|deny PATTERN",
		Short: "Always ask about, allow or deny what matches a pattern",
		Long:  "Always ask about, allow or deny what matches a pattern, in which * stands for any text.\nDeny beats ask, and ask beats allow.",
		Example: `  assent phone rule add ask 'git push *'
  assent phone rule add allow 'pytest *' --dir ~/shop
  assent phone rule add deny --path '~/backups'
  assent phone rule add ask --tool 'github:*' --bot hermes/ops`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return wire.Errorf(wire.CodeMalformed, "give ask, allow or deny, and then the pattern as one argument in quotes, so that this shell leaves it as it is")
			}
			return nil
		},
	}
	rule, flags := wire.Rule{Target: wire.TargetCommand}, cmd.Flags()
	tool, path := flags.Bool("tool", false, "PATTERN is the name of a tool"), flags.Bool("path", false, "PATTERN is a file or a directory")
	cmd.MarkFlagsMutuallyExclusive("tool", "path")
	flags.StringVar(&rule.Bot, "bot", "", "only for the bot with this id, profile or `name`")
	flags.StringVar(&rule.Dir, "dir", "", "only in this `directory` of the host, and below it")
	flags.IntVar(&rule.Quorum, "quorum", 1, "with ask, how many devices must approve")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		rule.Action, rule.Pattern = wire.Action(args[0]), args[1]
		if *tool {
			rule.Target = wire.TargetTool
		} else if *path {
			rule.Target = wire.TargetPath
		}
		if dir := strings.TrimSpace(rule.Dir); dir != "" && !strings.ContainsAny(dir[:1], "/~") {
			if rule.Dir, err = filepath.Abs(dir); err != nil {
				return err
			}
		}
		reply, err := changeSettings(cmd, wire.Edit{AddRule: &rule})
		if err != nil {
			return err
		}
		return printAdded(reply.Settings, *asJSON)
	}
	return cmd
}

// printAdded prints the newest rule, and what may keep it from working.
func printAdded(settings *wire.Settings, asJSON bool) error {
	added := listRules(settings)[len(settings.Rules.List)-1]
	known := slices.ContainsFunc(settings.Bots, func(bot wire.Bot) bool {
		return wire.Asker{Source: bot.Agent, Profile: bot.Profile, Bot: bot.Title}.Is(added.Bot)
	})
	if added.Bot != "" && !known {
		settings.Warnings = append(settings.Warnings, fmt.Sprintf("The host knows no bot named %q yet, so check its spelling.", added.Bot))
	}
	for _, warning := range settings.Warnings {
		fmt.Fprintln(os.Stderr, "assent:", wire.Line(warning))
	}
	if asJSON {
		return printJSON(os.Stdout, added)
	}
	_, err := fmt.Println(wire.Line(fmt.Sprintf("Added rule %s: %s", added.ID.String()[:shortRuleID], added.Rule)))
	return err
}

func ruleRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove ID",
		Short: "Remove a rule or a grant, by its id or the start of its id",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			removed, err := withOnlyHost(cmd, func(ctx context.Context, device *client.Device) (rule listedRule, err error) {
				settings, err := ownersSettings(ctx, device)
				if err == nil {
					rule, err = findRule(listRules(settings), args[0])
				}
				if err != nil {
					return rule, err
				}
				edit := wire.Edit{RemoveRule: &rule.ID}
				if rule.Grant {
					edit = wire.Edit{RevokeGrant: &rule.ID}
				}
				_, err = device.Change(ctx, edit)
				return rule, err
			})
			if err == nil {
				fmt.Println(wire.Line("Removed: " + removed.String()))
			}
			return err
		},
	}
}

func findRule(rules []listedRule, id string) (listedRule, error) {
	const shortest = 4
	id = strings.ToLower(strings.TrimSpace(id))
	rules = slices.DeleteFunc(rules, func(r listedRule) bool { return len(id) < shortest || !strings.HasPrefix(r.ID.String(), id) })
	switch len(rules) {
	case 0:
		return listedRule{}, fmt.Errorf("no rule has the id %q: `assent phone rules` lists them", id)
	case 1:
		return rules[0], nil
	}
	return listedRule{}, fmt.Errorf("the ids of %d rules start with %q: give more of the id", len(rules), id)
}
