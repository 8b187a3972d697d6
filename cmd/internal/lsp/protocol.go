package lsp

// The part of the Language Server Protocol 3.17 that the server speaks.

// position counts lines and UTF-16 code units from 0.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

// params has the fields of every textDocument message. What a message leaves out is nil.
type params struct {
	TextDocument struct {
		URI     string  `json:"uri"`
		Version int     `json:"version"`
		Text    *string `json:"text"`
	} `json:"textDocument"`
	Position       *position `json:"position"`
	ContentChanges []struct {
		Range *textRange `json:"range"`
		Text  *string    `json:"text"`
	} `json:"contentChanges"`
}

// initializeResult takes the version. A "change" of 1 has the editor send the whole text each time.
const initializeResult = `{
	"capabilities": {
		"textDocumentSync": {"openClose": true, "change": 1},
		"completionProvider": {"triggerCharacters": ["$", ":"]},
		"hoverProvider": true, "definitionProvider": true, "documentFormattingProvider": true
	},
	"serverInfo": {"name": "sclc", "version": %q}
}`

type publishedDiagnostics struct {
	URI         string       `json:"uri"`
	Version     int          `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type diagnostic struct {
	Range    textRange `json:"range"`
	Severity int       `json:"severity"`
	Code     string    `json:"code"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
	Related  []related `json:"relatedInformation,omitempty"`
}

type related struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

type hover struct {
	Contents markup    `json:"contents"`
	Range    textRange `json:"range"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type completionItem struct {
	Label    string   `json:"label"`
	Kind     int      `json:"kind"`
	Detail   string   `json:"detail,omitempty"`
	TextEdit textEdit `json:"textEdit"`
}

const (
	notInitialized = -32002

	kindVariable = 6
	kindValue    = 12
	kindKeyword  = 14
	kindFile     = 17
	kindFolder   = 19
)
