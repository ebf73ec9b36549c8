import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.util.CharsRef;

/** Prints each mapping that Lucene reads from a synonym file, as two words with a tab between. */
public class ReadSynonyms {
  public static void main(String[] arguments) throws Exception {
    var parser = new SolrSynonymParser(true, true, new WhitespaceAnalyzer()) {
      @Override
      public void add(CharsRef from, CharsRef to, boolean keepOriginal) {
        super.add(from, to, keepOriginal);
        var line = (from + "\t" + to + "\n").replace('\0', ' ');
        System.out.writeBytes(line.getBytes(java.nio.charset.StandardCharsets.UTF_8));
      }
    };
    parser.parse(Files.newBufferedReader(Path.of(arguments[0])));
    parser.build();
    System.out.flush();
  }
}
