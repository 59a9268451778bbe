/**
 * Runs a main class with the wildcard address replaced by the loopback address. Beam's servers are
 * unauthenticated, and bind to all interfaces regardless of their host option. Java runs this file from source.
 */
void main(String[] arguments) throws Exception {
  var implField = InetAddress.class.getDeclaredField("impl");
  implField.setAccessible(true);
  var addressImpl = implField.get(null);
  var wildcardField = addressImpl.getClass().getDeclaredField("anyLocalAddress");
  wildcardField.setAccessible(true);
  wildcardField.set(addressImpl, InetAddress.ofLiteral("127.0.0.1"));
  Object mainArguments = Arrays.copyOfRange(arguments, 1, arguments.length);
  Class.forName(arguments[0]).getMethod("main", String[].class).invoke(null, mainArguments);
}
