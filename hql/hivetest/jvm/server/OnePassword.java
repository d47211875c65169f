import javax.security.sasl.AuthenticationException;
import org.apache.hive.service.auth.PasswdAuthenticationProvider;

/** Stands where LDAP would. The user "guarded" needs the password in hivetest.password, and any other needs none. */
public final class OnePassword implements PasswdAuthenticationProvider {
  public void Authenticate(String user, String password) throws AuthenticationException {
    if (user.equals("guarded") && !password.equals(System.getProperty("hivetest.password"))) {
      throw new AuthenticationException("wrong password");
    }
  }
}
