package standin.nbt;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The game's file format: one unnamed compound, gzipped. */
public final class NbtFile {
  /** A letter for each tag id, from 0. Capitals are arrays; {@code t} is text, {@code [} a list. */
  private static final String TYPES = "-bsilfdBt[{IL";

  private NbtFile() {}

  public static Compound read(Path file) throws IOException {
    try (var in = new DataInputStream(new GZIPInputStream(new ByteArrayInputStream(Files.readAllBytes(file))))) {
      if (readType(in) != '{') throw new IOException("Root tag must be a named compound tag");
      in.readUTF();
      return readCompound(in);
    }
  }

  public static void write(Path file, Compound root) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(new GZIPOutputStream(bytes))) {
      writeNamed(out, "", root);
    }
    Files.write(file, bytes.toByteArray());
  }

  private static char readType(DataInputStream in) throws IOException {
    int id = in.readUnsignedByte();
    if (id >= TYPES.length()) throw new IOException("Invalid tag id: " + id);
    return TYPES.charAt(id);
  }

  private static Object readValue(DataInputStream in, char type) throws IOException {
    return switch (type) {
      case 'b' -> in.readByte();
      case 's' -> in.readShort();
      case 'i' -> in.readInt();
      case 'l' -> in.readLong();
      case 'f' -> in.readFloat();
      case 'd' -> in.readDouble();
      case 't' -> in.readUTF();
      case '{' -> readCompound(in);
      case '[' -> readItems(in, readType(in));
      default -> new NumberArray(type, readItems(in, Character.toLowerCase(type)));
    };
  }

  private static Compound readCompound(DataInputStream in) throws IOException {
    var compound = new Compound();
    for (char type = readType(in); type != '-'; type = readType(in)) compound.put(in.readUTF(), readValue(in, type));
    return compound;
  }

  private static List<Object> readItems(DataInputStream in, char type) throws IOException {
    var items = new ArrayList<Object>();
    for (int left = in.readInt(); left > 0; left--) {
      Object item = readValue(in, type);
      items.add(item instanceof Compound wrapper ? wrapper.getOrDefault("", item) : item);
    }
    return items;
  }

  private static void writeNamed(DataOutputStream out, String name, Object value) throws IOException {
    out.writeByte(TYPES.indexOf(getTagType(value)));
    out.writeUTF(name);
    writeValue(out, value);
  }

  private static void writeValue(DataOutputStream out, Object value) throws IOException {
    switch (getTagType(value)) {
      case 'b' -> out.writeByte((Byte) value);
      case 's' -> out.writeShort((Short) value);
      case 'i' -> out.writeInt((Integer) value);
      case 'l' -> out.writeLong((Long) value);
      case 'f' -> out.writeFloat((Float) value);
      case 'd' -> out.writeDouble((Double) value);
      case 't' -> out.writeUTF((String) value);
      case '{' -> {
        for (var member : ((Compound) value).entrySet()) writeNamed(out, member.getKey(), member.getValue());
        out.writeByte(0);
      }
      default -> writeItems(out, (List<?>) value);
    }
  }

  /** A list of mixed types is stored as a list of compounds, each holding its item under an empty name. */
  private static void writeItems(DataOutputStream out, List<?> items) throws IOException {
    char type = items.isEmpty() ? '-' : getTagType(items.getFirst());
    for (Object item : items) if (getTagType(item) != type) type = '{';
    if (!(items instanceof NumberArray)) out.writeByte(TYPES.indexOf(type));
    out.writeInt(items.size());
    for (Object item : items) writeValue(out, getTagType(item) == type ? item : new Compound().with("", item));
  }

  static char getTagType(Object value) {
    if (value instanceof Compound) return '{';
    if (value instanceof String) return 't';
    if (value instanceof NumberArray array) return array.kind;
    if (value instanceof List) return '[';
    return Character.toLowerCase(value.getClass().getSimpleName().charAt(0));
  }
}
