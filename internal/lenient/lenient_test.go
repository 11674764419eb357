package lenient

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
)

type step struct {
	Run     string  `json:"run"`
	Timeout float64 `json:"timeout" lenient:"optional"`
}

type document struct {
	Days  *int                       `json:"days"`
	Loud  bool                       `json:"loud"`
	Off   bool                       `json:"off" lenient:"exact"`
	Names []string                   `json:"names"`
	Env   map[string]json.RawMessage `json:"env"`
	Steps []step                     `json:"steps" lenient:"guard"`
}

func TestUnmarshal(t *testing.T) {
	for _, test := range []struct {
		text    string
		want    document
		problem string
	}{
		{`{"days": 20.0, "Loud": true, "names": null, "other": 1}`, document{Days: new(20), Loud: true}, ""},
		{`{"days": 2e1, "names": []}`, document{Days: new(20), Names: []string{}}, ""},
		{`{"days": " 20"}`, document{Days: new(20)}, `days is " 20", and is read as 20`},
		{`{"days": 1.5, "loud": true}`, document{Loud: true}, "days is 1.5 and is ignored: write a whole number"},
		{`{"days": 1e30}`, document{}, "days is 1e30 and is ignored: write a whole number"},
		{`{"days": "null"}`, document{}, `days is "null" and is ignored: write a whole number`},
		{`{"loud": "True"}`, document{Loud: true}, `loud is "True", and is read as true`},
		{`{"off": "true"}`, document{}, `off is "true" and is ignored: write true or false`},
		{`{"names": "Bash(git push, git pull)"}`, document{Names: []string{"Bash(git push, git pull)"}}, `names is "Bash(git push, git pull)", and is read as a list of one`},
		{`{"names": "a, b"}`, document{}, `names is "a, b" and is ignored: write a list`},
		{`{"names": ["a", 1, "b"]}`, document{Names: []string{"a", "b"}}, "names[1] is 1 and is ignored: write text in quotes"},
		{`{"env": []}`, document{}, "env is [], and is read as {}"},
		{`{"env": ["A=1"]}`, document{}, `env is ["A=1"] and is ignored: write an object`},
		{`{"steps": {"run": "a"}}`, document{Steps: []step{{Run: "a"}}}, `steps is {"run": "a"}, and is read as a list of one`},
		{`{"steps": [{"run": "a", "timeout": "soon"}]}`, document{Steps: []step{{Run: "a"}}}, `steps[0].timeout is "soon" and is ignored: write a number`},
		{`{"steps": [{"run": ["a"]}]}`, document{Steps: []step{{}}}, `steps[0].run is ["a"], and to ignore it would drop a guard: write text in quotes`},
		{`[]`, document{}, "it holds [], and must hold an object"},
	} {
		var got document
		var said string
		for _, problem := range Unmarshal([]byte(test.text), &got) {
			said += problem.String()
		}
		assert.Equal(t, test.want, got, test.text)
		assert.Equal(t, test.problem, said, test.text)
	}
}
