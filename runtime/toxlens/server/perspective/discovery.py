"""The document from which Google's client libraries build themselves."""

from toxlens.server.perspective.request import CATEGORY_BY_ATTRIBUTE

VERSION = "v1alpha1"
ANALYZE_PATH = f"{VERSION}/comments:analyze"
BATCH_PATH = "batch"

_STRING = {"type": "string"}
_BOOLEAN = {"type": "boolean"}
_INTEGER = {"type": "integer", "format": "int32"}
_FLOAT = {"type": "number", "format": "float"}
_STRINGS = {"type": "array", "items": _STRING}
_SCORE_TYPE = {"type": "string", "enum": ["PROBABILITY"], "enumDescriptions": ["From 0 to 1."]}

_PROPERTIES: dict[str, dict[str, object]] = {
    "AnalyzeCommentRequest": {
        "comment": {"$ref": "TextEntry"},
        "requestedAttributes": {
            "type": "object",
            "description": f"Any of {', '.join(CATEGORY_BY_ATTRIBUTE)}.",
            "additionalProperties": {"$ref": "AttributeParameters"},
        },
        "languages": _STRINGS,
        "spanAnnotations": _BOOLEAN,
        "dropUnsupportedAttributes": _BOOLEAN,
        "doNotStore": _BOOLEAN,
        "clientToken": _STRING,
        "sessionId": _STRING,
        "communityId": _STRING,
        "context": {"type": "object", "additionalProperties": {"type": "any"}},
    },
    "AnalyzeCommentResponse": {
        "attributeScores": {"type": "object", "additionalProperties": {"$ref": "AttributeScores"}},
        "languages": _STRINGS,
        "detectedLanguages": _STRINGS,
        "clientToken": _STRING,
        "model": _STRING,
        "modelVersion": _STRING,
        "fallback": _BOOLEAN,
    },
    "TextEntry": {"text": _STRING, "type": _STRING},
    "AttributeParameters": {"scoreType": _SCORE_TYPE, "scoreThreshold": _FLOAT},
    "AttributeScores": {
        "summaryScore": {"$ref": "Score"},
        "spanScores": {"type": "array", "items": {"$ref": "SpanScore"}},
    },
    "SpanScore": {"begin": _INTEGER, "end": _INTEGER, "score": {"$ref": "Score"}},
    "Score": {"value": _FLOAT, "type": _SCORE_TYPE},
}


def discovery_document(root_url: str) -> dict[str, object]:
    analyze = {
        "id": "commentanalyzer.comments.analyze",
        "description": "Scores a comment on this machine. Nothing is stored.",
        "path": ANALYZE_PATH,
        "flatPath": ANALYZE_PATH,
        "httpMethod": "POST",
        "parameters": {},
        "parameterOrder": [],
        "request": {"$ref": "AnalyzeCommentRequest"},
        "response": {"$ref": "AnalyzeCommentResponse"},
    }
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": f"commentanalyzer:{VERSION}",
        "name": "commentanalyzer",
        "version": VERSION,
        "title": "toxlens, standing in for the Perspective Comment Analyzer API",
        "protocol": "rest",
        "rootUrl": root_url,
        "baseUrl": root_url,
        "servicePath": "",
        "basePath": "",
        "batchPath": BATCH_PATH,
        "parameters": {name: _STRING | {"location": "query"} for name in ("key", "alt", "fields", "quotaUser")},
        "schemas": {name: {"id": name, "type": "object", "properties": fields} for name, fields in _PROPERTIES.items()},
        "resources": {"comments": {"methods": {"analyze": analyze}}},
    }
