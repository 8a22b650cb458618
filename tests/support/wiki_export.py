import pytest

PAGE = "<page><title>{}</title><ns>{}</ns>{}<revision><timestamp>2025-03-04T05:06:07Z</timestamp><text>{}</text></revision></page>"
LAKE = """{{Short description|Lake}}
{{Infobox lake
| depth = {{convert|9|m}}
}}
[[File:Lake.jpg|thumb|The lake in [[winter]]]]
'''Lake Orvane''' ({{IPA|x}}; {{unknown|y}}) is a [[Lake|lake]] of {{convert|1250|km2|sqmi}}.&lt;ref&gt;A book.&lt;/ref&gt; \
It was dammed on {{start date|1962|5|4}}.{{citation needed}} It holds {{mystery|12}} of water.
== History ==
Skaters crossed it in 1901.
{| class="wikitable"
| a || b
|}
== References ==
* A book about lakes.
"""


@pytest.fixture
def wiki_xml():
    pages = [
        PAGE.format("Old Orvane Water", 0, '<redirect title="Lake Orvane" />', "#REDIRECT [[Lake Orvane]]"),
        PAGE.format("Lake Orvane", 0, "", LAKE),
        PAGE.format("Orvane skaters", 0, '<redirect title="Lake Orvane" />', "#REDIRECT [[Lake Orvane#History]]"),
        PAGE.format("Talk:Lake Orvane", 1, "", "It is dry."),
        PAGE.format("Orvane", 0, "", "Orvane may be a lake or a town.\n{{disambiguation}}"),
    ]
    site = "<siteinfo><base>https://simple.example.org/wiki/Main_Page</base></siteinfo>"
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n{site}{"".join(pages)}</mediawiki>'.encode()
