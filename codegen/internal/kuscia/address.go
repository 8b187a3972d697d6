package kuscia

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/kuscia/config"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Kuscia gives each port a number of its own choosing, and each Service a name. Whatever has the old ones written into
// it is only reported, never rewritten: 8080 may as well be a size.

// passage is a text that an application reads.
type passage struct {
	tree.Node
	place place
	name  string // of the config template that it is
	lead  string // what says what it is for: a variable's name, or the argument before
}

type place uint8

const (
	inCommand place = iota
	inEnv
	inConfig
)

func (c *converter) readCommand(container tree.Node) {
	lead := ""
	for _, word := range commandLine(container) {
		c.passages = append(c.passages, passage{Node: word, place: inCommand, lead: lead})
		if lead = word.Str(); !strings.HasPrefix(lead, "-") || strings.Contains(lead, "=") {
			lead = ""
		}
	}
	for _, key := range kuscia.ProbeKeys {
		for _, word := range container.Get(key, "exec", "command").Items() {
			c.passages = append(c.passages, passage{Node: word, place: inCommand})
		}
	}
}

// addressBook holds the names and the numbers of the workloads that share an image.
type addressBook struct {
	services  map[string]*service
	workloads map[string]*converter
	ports     map[int32][]*port
}

// findAddresses reports the port numbers and the names of Services that are written into the workloads of an application.
func (v *conversion) findAddresses(application []*converter) {
	book := addressBook{map[string]*service{}, map[string]*converter{}, map[int32][]*port{}}
	for _, s := range v.services {
		if first := book.services[s.Name]; first == nil || len(first.routes) == 0 {
			book.services[s.Name] = s
		}
	}
	var passages []passage
	readers := map[passage][]*converter{}
	for _, c := range application {
		book.workloads[c.Name] = c
		for _, p := range c.ports {
			book.ports[p.Port.Port] = append(book.ports[p.Port.Port], p)
		}
		for _, p := range c.passages {
			if readers[p] = append(readers[p], c); len(readers[p]) == 1 {
				passages = append(passages, p)
			}
		}
	}
	delete(book.ports, 0) // which stands for no number
	for _, p := range passages {
		v.Faults.Add(book.search(p, readers[p])...)
	}
}

var (
	// wordPattern matches a word that may be a number or a host, with the port that follows it.
	wordPattern = regexp.MustCompile(`(\w(?:[-.\w]*\w)?)(?::(\d+)\b)?`)
	// hostHint matches what stands before a host that has neither a scheme nor a port.
	hostHint  = regexp.MustCompile(`(?i)(host|addr|server|service|svc|peer|url|uri|endpoint|upstream|target|master|leader|seed|join|connect)[-\w]*["']?[\s:=>\["']+$`)
	localHost = regexp.MustCompile(`^(localhost|0\.0\.0\.0|127\.[.\d]+)$`)
)

const mostAddresses = 20 // that are reported in one text

// search returns a warning for each address in a passage that some workloads read.
func (b addressBook) search(p passage, readers []*converter) (found diag.List) {
	var places kuscia.Places
	offset := 0
	for line := range strings.Lines(p.Str()) {
		start := offset
		offset += len(line)
		if text := strings.TrimSpace(line); strings.HasPrefix(text, "#") || strings.HasPrefix(text, "// ") { // a comment
			continue
		}
		for _, at := range wordPattern.FindAllStringSubmatchIndex(line, -1) {
			w := word{before: line[max(0, at[0]-100):at[0]], text: line[at[2]:at[3]], after: line[at[1]:]}
			if at[4] >= 0 {
				w.port = line[at[4]:at[5]]
			}
			if start+at[0] == len(w.before) {
				w.before = p.lead + " " + w.before
			}
			d, skip := b.judge(w, p, readers)
			if d.Message == "" {
				continue
			}
			if len(found) == 0 {
				places = kuscia.PlacesOf(p.Node)
			}
			d.Span = places.Span(start+at[0]+skip, start+at[1])
			if len(found) == mostAddresses {
				d.Message += "; the rest of this text is not searched"
				return append(found, d)
			}
			found = append(found, d)
		}
	}
	return found
}

// word is a match of wordPattern in its line.
type word struct{ before, text, port, after string }

func (w word) isInURL() bool {
	return strings.HasSuffix(w.before, "//") || strings.HasSuffix(w.before, "@")
}

// isHost reports whether a word stands where a host does, and not as a part of a path or in prose.
func (w word) isHost() bool {
	return w.isInURL() || !strings.HasSuffix(w.before, "/") && (w.port != "" || !strings.HasPrefix(w.after, "/") && hostHint.MatchString(w.before))
}

// judge returns a finding, with no place, if a word is an address that Kuscia changes; and how far into the word that starts.
func (b addressBook) judge(w word, p passage, readers []*converter) (d diag.Diagnostic, skip int) {
	if s, isQualified := b.serviceOf(w.text); s != nil && (isQualified || w.isHost()) {
		return s.renamed(parsePort(w.port), p, readers[0]), 0
	}
	ports := b.ports[parsePort(cmp.Or(w.port, w.text))]
	if w.port != "" {
		skip = len(w.text) + 1
	}
	named := slices.IndexFunc(ports, func(to *port) bool { return to.owner == b.workloads[w.text] })
	own := slices.IndexFunc(ports, func(to *port) bool { return slices.Contains(readers, to.owner) })
	switch isLocal := localHost.MatchString(w.text); {
	case len(ports) == 0, w.port == "" && strings.HasPrefix(w.after, "%"):
	case named >= 0:
		return ports[named].renumbered(p.addressHelp(ports[named], readers[0])), 0
	case w.port != "" && !isLocal && (w.isInURL() || strings.Contains(w.text, ".")): // a port of some other host
	case own >= 0:
		return ports[own].renumbered(p.numberHelp(ports[own])), skip
	case !isLocal:
		return ports[0].renumbered(p.addressHelp(ports[0], readers[0])), skip
	}
	return d, 0
}

func (p *port) renumbered(help string) diag.Diagnostic {
	return code.KusciaAddress.Warning(diag.Span{}, "%d is the port %s of %s, to which Kuscia gives another number", p.Port.Port, p.Name, p.owner.Workload).WithHelp("%s", help)
}

func (s *service) renamed(number int32, p passage, reader *converter) diag.Diagnostic {
	if len(s.routes) == 0 {
		return code.KusciaAddress.Warning(diag.Span{}, "the Service %s leads to nothing that is converted, so its name does not resolve in a party's domain", s.Name).
			WithHelp("have each party put its own address into its config store, and read that in a config template, as {{.NAME}}")
	}
	to := s.routes[max(0, slices.IndexFunc(s.routes, func(r route) bool { return r.number == number }))].to
	return code.KusciaAddress.Warning(diag.Span{}, "the name of the Service %s no longer resolves, since Kuscia names its Services itself", s.Name).
		WithHelp("%s", p.addressHelp(to, reader))
}

func parsePort(text string) int32 {
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil || text[0] == '0' {
		return 0
	}
	return int32(number)
}

// serviceOf returns the Service that a host may be, or may be a pod of, and whether it can be nothing else.
func (b addressBook) serviceOf(host string) (s *service, isQualified bool) {
	labels := strings.Split(host, ".")
	if i := slices.Index(labels, "svc"); i >= 2 {
		if s = b.services[labels[i-2]]; s != nil && mayShare(s.namespace, labels[i-1]) {
			return s, true
		}
		return nil, false
	}
	if s = b.services[labels[0]]; s != nil && (len(labels) == 1 || len(labels) == 2 && labels[1] == cmp.Or(s.namespace, "default")) {
		return s, len(labels) == 2
	}
	isPod := func(c *converter) bool { return c.Kind.Numbered && strings.HasPrefix(host, c.Name+"-") }
	if len(labels) > 1 && b.services[labels[1]] != nil {
		s = b.services[labels[1]]
		if slices.ContainsFunc(xslices.Map(s.routes, func(r route) *converter { return r.to.owner }), isPod) {
			return s, true
		}
	}
	return nil, false
}

// numberHelp says how a passage gets the number of a port of its own pod. Kuscia sets the variable after those of env,
// so $(NAME) there does not see it, and its own agent expands nothing in a command.
func (p passage) numberHelp(to *port) string {
	variable := config.PortVariable(to.Name)
	switch p.place {
	case inConfig:
		return fmt.Sprintf("in the AppImage's config template %s, write {{.%s}}", p.name, variable)
	case inEnv:
		return fmt.Sprintf(`have the application read %s, or start it from sh -c '%s=$%[1]s exec ...'; $(%[1]s) is not expanded in env`, variable, p.lead)
	default:
		return fmt.Sprintf("start the program from sh -c and write $%s; only the runtime runk expands $(%[1]s) in arguments", variable)
	}
}

// addressHelp says how a passage gets the address of a port of another pod.
func (p passage) addressHelp(to *port, reader *converter) string {
	variable, party := "CLUSTER_DEFINE", "name=DOMAIN"
	if reader.Kind.RunsToCompletion {
		variable = "TASK_CLUSTER_DEFINE"
	}
	if role := kuscia.Roles(to.owner.role)[0]; role != "" {
		party = "role=" + role
	}
	help := fmt.Sprintf("{{{.%s.parties[%s].services[portName=%s].endpoints[0]}}}", variable, party, to.Name)
	if p.place == inConfig {
		help = fmt.Sprintf("in the AppImage's config template %s, write the whole address as %s", p.name, help)
	} else {
		help = "have the application read the address from a config template that holds " + help
	}
	if to.Scope != kuscia.Cluster && to.owner.whole {
		help += "; another party reaches that port only if a Service exposes it"
	}
	return help
}
