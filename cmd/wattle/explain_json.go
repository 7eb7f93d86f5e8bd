package main

import (
	"wattle/optimizer/program"
)

type jsonReason struct {
	*place
	Message string `json:"message"`
}

type jsonFinding struct {
	File string `json:"file"`
	Pass string `json:"pass"`
	Kind string `json:"kind"`
	jsonReason
	ClosedWorld bool         `json:"closedWorld"`
	Obstacle    string       `json:"obstacle,omitempty"`
	Reasons     []jsonReason `json:"reasons,omitempty"`
}

func (e explainer) json(reports []passReport) {
	convert := func(reason program.Reason) jsonReason {
		at, _ := e.locate(reason.At)
		return jsonReason{at, reason.String()}
	}
	for _, report := range reports {
		summary := jsonFinding{File: e.name, Pass: report.pass.Name, Kind: "summary", ClosedWorld: e.config.ClosedWorld, Message: report.Tally.String()}
		if jsonLine(e.out, summary); report.closed != nil {
			summary.Message, summary.ClosedWorld = report.closed.String(), true
			jsonLine(e.out, summary)
		}
	}
	for _, report := range reports {
		for _, group := range report.Groups {
			kind := "change"
			if group.Obstacle != "" {
				kind = "obstacle"
			}
			for _, finding := range group.Findings {
				line := jsonFinding{e.name, report.pass.Name, kind, convert(finding.Reason), e.config.ClosedWorld, group.Obstacle, nil}
				for _, reason := range finding.Reasons() {
					line.Reasons = append(line.Reasons, convert(reason))
				}
				jsonLine(e.out, line)
			}
		}
	}
}
